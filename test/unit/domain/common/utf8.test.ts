import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { decodeStream, decodeText } from '../../../../domain/common/utf8.ts';

test('a byte order mark is dropped, and a character may be split between chunks', async () => {
  const bytes = Buffer.from('\uFEFFé😀');
  const byteByByte = Readable.from([...bytes].map((byte) => Buffer.of(byte)));
  expect(decodeText(bytes)).toBe('é😀');
  expect((await Array.fromAsync(decodeStream(byteByByte))).join('')).toBe('é😀');
});

test('another encoding is refused, unless the reader is lenient', () => {
  const bytes = Buffer.from('été!', 'latin1');
  expect(() => decodeText(bytes)).toThrow('not UTF-8');
  expect(decodeText(bytes, { lenient: true })).toBe('\uFFFDt\uFFFD!');
});
