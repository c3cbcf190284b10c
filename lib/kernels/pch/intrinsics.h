/* Precompiled: it brings in every intrinsic, which takes longer to read than a kernel does. */
#include <sleef.h>
