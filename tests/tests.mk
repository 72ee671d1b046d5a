# make test        everything below but fuzzing, after installing what it needs
# make test-c      the cmocka programs; ONLY=tests/api picks those under a path, and EXCLUDE= omits them
# make test-http   pytest against the real binary; PYTEST_FLAGS='-k maps' picks some
# make test-core   the cmocka programs that test the core alone
# make fuzz        each libFuzzer target for FUZZ_SECONDS; ONLY=map picks by name

PYTHON ?= /usr/bin/python3
OBJDUMP ?= objdump
FUZZ_SECONDS ?= 10
CLANG_VERSION := 22

TEST_PACKAGES += libcmocka-dev python3-pytest python3-yaml python3-jsonschema postgresql \
	python3-numpy python3-pil sqlite3 curl
FUZZ_PACKAGES := clang-$(CLANG_VERSION) libclang-rt-$(CLANG_VERSION)-dev
# promtool comes with a server that would start listening on a developer's machine.
CI_PACKAGES += $(FUZZ_PACKAGES) prometheus

TEST_SOURCES := $(foreach file,$(call find,tests,%.c),$(if $(filter test_%,$(notdir $(file))),$(file)))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%, \
	$(filter-out $(EXCLUDE:=%),$(filter $(ONLY)%,$(TEST_SOURCES))))
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
TEST_ARCHIVES := $(BUILD)/libsupport.a $(ARCHIVES)
CORE_TEST_PATTERNS := $(foreach directory,base map model estimate search sampler localize filter \
	sim library,$(BUILD)/tests/$(directory)/%)

.PHONY: test test-packages test-c test-core test-http fuzz fuzz-targets

test: test-packages
	@$(MAKE) --output-sync=target test-c test-http

test-packages:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) $(TEST_PACKAGES)

$(BUILD)/libsupport.a: $(call objects,$(wildcard tests/support/*.c))

# The core's tests link nothing of the service, so they also build where its libraries are missing.
$(filter $(CORE_TEST_PATTERNS),$(TEST_SOURCES:%.c=$(BUILD)/%)): %: %.o $(BUILD)/libsupport.a \
		$(BUILD)/libcore.a
	$(call step,LINK) $(LINK) $(filter %.o,$^) $(filter %.a,$^) -lcmocka -lm -o $@

$(filter-out $(CORE_TEST_PATTERNS),$(TEST_SOURCES:%.c=$(BUILD)/%)): %: %.o $(TEST_ARCHIVES)
	$(call step,LINK) $(LINK) $(filter %.o,$^) $(TEST_ARCHIVES) -lcmocka $(LIBRARIES) -o $@

test-c: $(TEST_PROGRAMS:=.run) test-unfused
test-core: $(addsuffix .run,$(filter $(CORE_TEST_PATTERNS),$(TEST_PROGRAMS))) test-unfused

# One fused multiply-add in a rare path would let a seed's answer depend on the instruction set.
.PHONY: test-unfused
test-unfused: $(BUILD)/libcore.a
	@$(OBJDUMP) --disassemble $< > $<.s && ! grep -E '[[:space:]](v?fn?m(add|sub)|fml[as])' $<.s

# Programs run from the root of the project. No file of this name is made, so they always run.
%.run: %
	@$(TEST_WRAPPER) $(EMULATOR) $<

test-http: $(BUILD)/relocd
	@RELOCD=$< $(PYTHON) -m pytest -q -p no:cacheprovider tests/http $(PYTEST_FLAGS)

fuzz:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) libcmocka-dev $(FUZZ_PACKAGES)
	@$(MAKE) --output-sync=target CC=clang-$(CLANG_VERSION) SANITIZE=fuzzer BUILD=$(BUILD)/fuzzer \
		fuzz-targets

fuzz-targets: $(addprefix fuzz-,$(filter $(ONLY)%,$(FUZZ_NAMES)))

$(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/fuzz_%): %: %.o $(TEST_ARCHIVES)
	$(call step,LINK) $(LINK) -fsanitize=fuzzer $^ -lcmocka $(LIBRARIES) -o $@

# New inputs and findings go to the build directory, so the seeds stay as they are.
$(FUZZ_NAMES:%=fuzz-%): fuzz-%: $(BUILD)/tests/fuzz/fuzz_%
	@mkdir -p $(BUILD)/corpus/$*
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=30 -artifact_prefix=$(BUILD)/$*- \
		$(BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*) 2>$<.log || { tail -n 80 $<.log; exit 1; }
	@echo "fuzz $*: $$(tail -n 1 $<.log)"
