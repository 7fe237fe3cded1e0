/** The start tag of each `<style>` element that the built-in fixer adds to a page. */
export const FIXES_TAG = '<style data-burnish="fixes">';
