import { compress } from 'lanepack';
import * as schemes from 'lanepack/schemes';
import { SHAPES } from './shapes.js';

export const WORDS = 'north south harbour station Zürich 東京 😀 bridge lane field market'.split(' ');

export const withOptions = (options) => (values) => compress(values, options);
/** A list of schemes rules out a small frame. */
export const withChunks = (options) => withOptions({ ...options, schemes: schemes.defaultSchemes });
export const withType = (type) => withChunks({ type });
export const withScheme = (scheme) => withOptions({ schemes: [scheme, schemes.FoRScheme, schemes.ShortPackingScheme] });
export const withEncoder = (encode, options) => (values) => encode(values, options).toBytes();

export const generateShape = (shape, ArrayType, length) => (random) => SHAPES[shape](ArrayType, length, random);
export const generateRows = (length, createRow) => (random) => {
  const randomInt = (limit) => Math.floor(random() * limit);
  return Array.from({ length }, (_, i) => createRow(randomInt, i));
};
export const randomWord = (randomInt) => WORDS[randomInt(WORDS.length)];
export const randomLetters = (randomInt, length) =>
  String.fromCharCode(...Array.from({ length }, () => 97 + randomInt(26)));
export const randomPhrase = (randomInt) =>
  Array.from({ length: 4 }, () => randomWord(randomInt) + randomInt(10)).join(' ');
