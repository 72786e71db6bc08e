import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from 'node:crypto';
import { sha256 } from '../../domain/common/digest.ts';
import { Problem } from '../../domain/common/errors.ts';

/** Encrypts JSON values with AES-256-GCM, as `<key id>.<nonce>.<tag>.<data>`. */
export interface Keyring {
  /** The id of the key that seals. */
  id: string;
  seal(value: unknown): string;
  open<Value>(sealed: string): Value;
  opens(sealed: string): boolean;
}

/** The first secret seals. The others only open, during a rotation. */
export function createKeyring(secrets: readonly [string, ...string[]]): Keyring {
  const derive = (secret: string) => {
    const key = scryptSync(secret, 'probeyard keyring', 32);
    return { key, id: sha256(key).slice(0, 8) };
  };
  const current = derive(secrets[0]);
  const keys = [current, ...secrets.slice(1).map(derive)];

  return {
    id: current.id,
    seal(value) {
      const nonce = randomBytes(12);
      const cipher = createCipheriv('aes-256-gcm', current.key, nonce);
      const data = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
      return [current.id, ...[nonce, cipher.getAuthTag(), data].map((part) => part.toString('base64url'))].join('.');
    },
    opens: (sealed) => keys.some(({ id }) => sealed.startsWith(`${id}.`)),
    open<Value>(sealed: string) {
      const [id, nonce = '', tag = '', data = ''] = sealed.split('.');
      const key = keys.find((candidate) => candidate.id === id)?.key;
      if (!key) {
        const message = `A stored secret was encrypted with another PROBEYARD_SECRET_KEY (key id ${id}).`;
        throw new Problem(409, 'wrong_secret_key', message);
      }
      const decipher = createDecipheriv('aes-256-gcm', key, Buffer.from(nonce, 'base64url'), { authTagLength: 16 });
      decipher.setAuthTag(Buffer.from(tag, 'base64url'));
      return JSON.parse(Buffer.concat([decipher.update(data, 'base64url'), decipher.final()]).toString()) as Value;
    },
  };
}
