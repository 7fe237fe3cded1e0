import { z } from "zod";
import { defineField, type FieldHint } from "../core/workflow/fields";

const CSS_COLOR_NAMES = new Set(
  `transparent
aliceblue antiquewhite aqua aquamarine azure beige bisque black blanchedalmond blue blueviolet brown burlywood
cadetblue chartreuse chocolate coral cornflowerblue cornsilk crimson cyan darkblue darkcyan darkgoldenrod
darkgray darkgreen darkgrey darkkhaki darkmagenta darkolivegreen darkorange darkorchid darkred darksalmon
darkseagreen darkslateblue darkslategray darkslategrey darkturquoise darkviolet deeppink deepskyblue dimgray
dimgrey dodgerblue firebrick floralwhite forestgreen fuchsia gainsboro ghostwhite gold goldenrod gray green
greenyellow grey honeydew hotpink indianred indigo ivory khaki lavender lavenderblush lawngreen lemonchiffon
lightblue lightcoral lightcyan lightgoldenrodyellow lightgray lightgreen lightgrey lightpink lightsalmon
lightseagreen lightskyblue lightslategray lightslategrey lightsteelblue lightyellow lime limegreen linen
magenta maroon mediumaquamarine mediumblue mediumorchid mediumpurple mediumseagreen mediumslateblue
mediumspringgreen mediumturquoise mediumvioletred midnightblue mintcream mistyrose moccasin navajowhite navy
oldlace olive olivedrab orange orangered orchid palegoldenrod palegreen paleturquoise palevioletred papayawhip
peachpuff peru pink plum powderblue purple rebeccapurple red rosybrown royalblue saddlebrown salmon sandybrown
seagreen seashell sienna silver skyblue slateblue slategray slategrey snow springgreen steelblue tan teal
thistle tomato turquoise violet wheat white whitesmoke yellow yellowgreen`.split(/\s/),
);
const HEX_COLOR_PATTERN = /^#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})$/;
const COLOR_FUNCTION_PATTERN = /^(rgba?|hsla?|hwb|(ok)?l(ab|ch))\([\d\s.,%/a-z-]+\)$/;

/**
 * Accepts any CSS color. The `#` of a six-digit hex color is optional, because design tools and spreadsheets omit it.
 */
export const colorSchema = z.string().check(
  z.overwrite((text) =>
    text
      .trim()
      .toLowerCase()
      .replace(/^(?=[0-9a-f]{6}$)/, "#"),
  ),
  z.refine(
    (text) => HEX_COLOR_PATTERN.test(text) || COLOR_FUNCTION_PATTERN.test(text) || CSS_COLOR_NAMES.has(text),
    "is not a colour; write it like #ff5a1f",
  ),
);

type HintOverrides = Partial<FieldHint>;

export function createColorField(
  label: string,
  defaultValue: string,
  hint: HintOverrides = {},
): z.ZodDefault<z.ZodString> {
  return defineField(colorSchema.default(defaultValue), { label, widget: "colour", ...hint });
}

export function createColorListField(label: string, hint: HintOverrides = {}): z.ZodDefault<z.ZodArray<z.ZodString>> {
  return defineField(z.array(colorSchema).max(32).default([]), { label, widget: "colours", ...hint });
}

/** When the field is empty, the node's runner chooses the color. */
export function createOptionalColorField(label: string, hint: HintOverrides = {}): z.ZodOptional<z.ZodString> {
  return defineField(colorSchema.optional(), { label, widget: "colour", placeholder: "Automatic", ...hint });
}
