# Read before CmdStan's own makefile. Builds $(OUT)/NAME for CmdStan and $(OUT)/NAME.so for the
# other samplers, from one object, tuned to this processor and without range checks.
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
STANCFLAGS = --O1 --allow-undefined
USER_HEADER = $(HERE)counter.hpp
CXXFLAGS = -march=native -fPIC -fno-semantic-interposition -fno-math-errno -DNDEBUG -w
CPPFLAGS = # The conda environment's would put -O2 after CmdStan's -O3.
STAN_NO_RANGE_CHECKS = true
override PRECOMPILED_HEADERS = true
override CMDSTAN_MAIN_O = $(OUT)/main.o
.SECONDARY:

$(OUT)/callbacks.o: $(HERE)callbacks.cpp
	$(COMPILE.cpp) $(CXXFLAGS_PROGRAM) $< -o $@

$(OUT)/%.so: $(OUT)/% $(OUT)/callbacks.o
	$(LINK.cpp) -shared -Wl,-Bsymbolic $<.o $(OUT)/callbacks.o $(LDLIBS) -o $@
