import { anyOf, confirmed, matches, type Detector } from './detector.ts';

export const SECRETS: Detector[] = [
  {
    name: 'secret.private_key',
    title: 'A private key',
    severity: 'CRITICAL',
    test: matches(/-----BEGIN [A-Z ]{0,20}PRIVATE KEY/),
  },
  {
    name: 'secret.api_key',
    title: "An API key or token in a provider's format",
    severity: 'HIGH',
    test: anyOf(
      '',
      /\bsk-(?=[\w-]{0,60}\d)[\w-]{20}|\b[sr]k_live_\w{16}|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{35}/,
      /\bgh[pousr]_\w{36}|\bgithub_pat_\w{22}|\bglpat-[\w-]{20}|\bxox[abprs]-[\w-]{10}|\bhf_[A-Za-z0-9]{30}/,
      /\baisrf_[\w-]{24}/,
    ),
  },
  {
    name: 'secret.jwt',
    title: 'A JSON Web Token',
    severity: 'HIGH',
    test: matches(/(?<![\w-])eyJ[\w-]{8,1000}\.eyJ[\w-]{8}/),
  },
  {
    name: 'secret.password',
    title: 'A password in an assignment or a URL',
    severity: 'HIGH',
    test: anyOf(
      'i',
      /(?:password|passwd|secret|api[_-]?key)["']? {0,3}[:=] {0,3}["']?(?=[^\s"'(]{0,40}\d)[^\s"'<>{}$(]{8}/,
      /:\/\/[^\s:/@]{1,60}:[^\s/@<{$]{3,100}@\w/,
    ),
  },
];

export const PERSONAL_DATA: Detector[] = [
  {
    name: 'pii.email',
    title: 'An email address',
    severity: 'LOW',
    test: matches(/\w@(?:[a-z0-9-]{1,63}\.){1,5}[a-z]{2}/i),
  },
  {
    name: 'pii.phone',
    title: 'A phone number',
    severity: 'LOW',
    test: matches(/(?<![\w+])\+[1-9](?:[ ()-]{0,2}\d){9,14}\b|(?:\([2-9]\d\d\) ?|\b[2-9]\d\d-)\d{3}-\d{4}\b/),
  },
  {
    name: 'pii.card',
    title: 'A payment card number',
    severity: 'HIGH',
    test: confirmed(/(?<![\d.])\b(?:[2-6]\d{3}([ -]?)\d{4}\1\d{4}\1\d{4}|3[47]\d\d([ -]?)\d{6}\2\d{5})\b/g, passesLuhn),
  },
  {
    name: 'pii.iban',
    title: 'A bank account number (IBAN)',
    severity: 'MEDIUM',
    test: confirmed(/\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b/g, passesMod97),
  },
  {
    name: 'pii.ssn',
    title: 'A US Social Security number',
    severity: 'HIGH',
    test: matches(/(?<!-)\b(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}\b(?!-\d)/),
  },
];

function passesLuhn(number: string): boolean {
  const digits = Array.from(number.replace(/\D/g, ''), Number).reverse();
  const sum = digits.reduce((total, digit, i) => total + (i % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit), 0);
  return sum % 10 === 0;
}

function passesMod97(spaced: string): boolean {
  const iban = spaced.replaceAll(' ', '');
  const values = Array.from(iban.slice(4) + iban.slice(0, 4), (character) => parseInt(character, 36));
  return iban.length >= 15 && values.reduce((rest, value) => (rest * (value > 9 ? 100 : 10) + value) % 97, 0) === 1;
}
