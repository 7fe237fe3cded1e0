import { caption, composite, contactSheet } from "./composite";
import { convert, vectorize } from "./convert";
import { editImage } from "./edit-image";
import { removeBackground, upscale } from "./fal-tools";
import { adjust, blur, colorToTransparent, grayscale, invert, palette, recolor, sharpen } from "./filters";
import { crop, pad, resize, rotate, roundCorners, trim } from "./geometry";
import { shadow } from "./shadow";

export const transformNodes = [
  editImage,
  removeBackground,
  upscale,
  resize,
  crop,
  trim,
  pad,
  rotate,
  roundCorners,
  shadow,
  composite,
  caption,
  contactSheet,
  adjust,
  blur,
  sharpen,
  grayscale,
  invert,
  recolor,
  colorToTransparent,
  palette,
  vectorize,
  convert,
] as const;
