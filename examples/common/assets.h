/* The files of assets/, built in so that a driver runs from anywhere. */
#ifndef EXAMPLES_ASSETS_H
#define EXAMPLES_ASSETS_H

extern const char PAGE_CSS[], STYLE_GP[], CURVES_GP[], INTERVALS_GP[];

#endif
