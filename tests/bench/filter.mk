# make bench-filter   times a filter update beside MRPT's; SEED=7 repeats a run
# make lint-mrpt      runs clang-tidy on the C++ that calls MRPT
#
# Only these two need MRPT and a C++ compiler.

MRPT_PACKAGES := g++ libmrpt-slam-dev
MRPT_SOURCE := tests/bench/mrpt_filter.cpp
MRPT_FLAGS = -std=c++17 -I. -Wall \
	$(addprefix -isystem ,$(wildcard /usr/include/mrpt/*/include) /usr/include/eigen3)
MRPT_LIBRARIES := $(addprefix -lmrpt-,slam maps obs poses bayes math random system core \
	serialization rtti config containers)

.PHONY: bench-filter lint-mrpt lint-mrpt-format

bench-filter:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) $(MRPT_PACKAGES)
	@$(MAKE) $(BUILD)/tests/bench/filter
	@$(BUILD)/tests/bench/filter $(SEED)

$(BUILD)/tests/bench/mrpt_filter.o: $(MRPT_SOURCE)
	$(call step,CXX) $(CXX) $(MRPT_FLAGS) -MMD -MP $(CFLAGS) -c $< -o $@

$(BUILD)/tests/bench/filter: $(addprefix $(BUILD)/tests/,bench/filter.o bench/mrpt_filter.o \
	filter/robot.o support/worlds.o) $(BUILD)/libcore.a
	$(call step,LINK) $(CXX) $(LDFLAGS) $^ $(MRPT_LIBRARIES) -o $@

lint-format: lint-mrpt-format
lint-mrpt-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(MRPT_SOURCE)

lint-mrpt:
	@$(INSTALL_PACKAGES) $(CLANG_TIDY) $(MRPT_PACKAGES)
	@$(CLANG_TIDY) --quiet --header-filter=tests/bench $(MRPT_SOURCE) -- $(MRPT_FLAGS)
