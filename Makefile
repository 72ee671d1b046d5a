# make          builds $(BUILD)/relocd and the libraries
# make library  builds only librelocd.so and librelocd.a, which need no package but libc
# make run      serves the example maps on 127.0.0.1:8080
# make test     runs every test; see tests/tests.mk for its parts
#
# SANITIZE=address or SANITIZE=thread makes a separate, checked build.

BUILD ?= build$(if $(SANITIZE),/$(SANITIZE))
CFLAGS ?= $(if $(SANITIZE),-O1,-O2) -g
PORT ?= 8080
OBJCOPY ?= objcopy

# Distributions whose default compiler is older install GCC 16 under this name.
ifeq ($(origin CC),default)
CC := $(if $(shell command -v gcc-16),gcc-16,cc)
endif

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

# Debian and Ubuntu packages. Included makefiles append to these.
BUILD_PACKAGES := gcc libc6-dev libmicrohttpd-dev libuv1-dev libcjson-dev libsqlite3-dev \
	libpq-dev libpng-dev libjpeg-dev libyaml-dev
TEST_PACKAGES :=
CI_PACKAGES :=
INSTALL_PACKAGES := .ci/install-packages

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wformat=2 -Wundef $(if $(WERROR),-Werror)
SANITIZE_address := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
SANITIZE_thread := -fsanitize=thread
SANITIZE_fuzzer := $(SANITIZE_address) -fsanitize=fuzzer-no-link
# gcc's checks hide casts from -Wconversion, which the plain build applies.
SANITIZE_FLAGS := $(if $(SANITIZE),-fno-omit-frame-pointer -Wno-conversion \
	$(or $(SANITIZE_$(SANITIZE)),$(error SANITIZE is address or thread)))

# Without fused multiply-adds, every instruction set rounds alike and a seed gives one answer.
# The SLP vectorizer packs a point's x and y into one vector, which stalls on their scalar stores.
CORE_CFLAGS := -std=c23 -I. --embed-dir=. -ffp-contract=off -fno-tree-slp-vectorize \
	-fno-math-errno $(WARNINGS)
# The program and the libraries share the core's objects. core/relocd.h marks what is exported.
LIBRARY_CFLAGS := -fPIC -fvisibility=hidden
# The core sees standard C alone.
SYSTEM_CFLAGS := -D_GNU_SOURCE -pthread -isystem /usr/include/postgresql
# For the code that reads requests. The sanitizers check more, and clash with it.
HARDENING := $(if $(SANITIZE),,-fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
COMPILE = $(CC) $(CORE_CFLAGS) \
	$(if $(filter core/%,$<),$(LIBRARY_CFLAGS),$(SYSTEM_CFLAGS) $(HARDENING)) $(SANITIZE_FLAGS) \
	-MMD -MP $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(SANITIZE_FLAGS) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed,-z,relro,-z,now
LIBRARIES := -lmicrohttpd -luv -lcjson -lsqlite3 -lpq -lpng -ljpeg -lyaml -lm

ISAS := baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
ISA_FLAGS_avx2 := -mavx2
ISA_FLAGS_avx512 := -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512

# $(call find,DIRECTORIES,PATTERN) gives the matching files at any depth.
find = $(sort $(foreach entry,$(filter-out %/node_modules,$(wildcard $(addsuffix /*,$(1)))), \
	$(filter $(2),$(entry)) $(call find,$(entry),$(2))))
objects = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %.kernel.c,$(1))) \
	$(foreach isa,$(ISAS),$(patsubst %.kernel.c,$(BUILD)/%.$(isa).o,$(filter %.kernel.c,$(1))))
# Prints one short line a step, or whole commands with V=1.
step = $(if $(V),,@echo '$(1) $@';) mkdir -p $(@D);

ARCHIVES := $(BUILD)/libserver.a $(BUILD)/libapi.a $(BUILD)/libcore.a

VERSION := $(shell sed -n 's/.*RELOCD_VERSION "\(.*\)"/\1/p' server/version.h)
# Increment it in a release that changes core/relocd.h incompatibly.
ABI_VERSION := 0
SONAME := librelocd.so.$(ABI_VERSION)
CORE_OBJECTS := $(call objects,$(call find,core,%.c))

.PHONY: all library run clean build-packages check-compiler
all: $(BUILD)/relocd library
library: $(BUILD)/librelocd.so $(BUILD)/librelocd.a

check-compiler:
	@set -- $$(echo __clang_major__ __GNUC__ | $(CC) -E -P -x c - 2>/dev/null); \
	case "$$1" in [0-9]*) [ "$$1" -ge 22 ] ;; *) [ "$${2:-0}" -ge 16 ] 2>/dev/null ;; esac || { \
		echo "relocd needs GCC 16 or newer (or clang 22), but CC=$(CC) is:" \
			"$$($(CC) --version 2>&1 | head -n 1)"; \
		echo "Install GCC 16, or select it with make CC=PATH. See docs/install.md."; exit 1; } >&2

$(BUILD)/relocd: $(BUILD)/server/main.o $(ARCHIVES)
	$(call step,LINK) $(LINK) $^ $(LIBRARIES) $(LDLIBS) -o $@

$(BUILD)/librelocd.so: $(CORE_OBJECTS)
	$(call step,LINK) $(LINK) -shared -Wl,-soname,$(SONAME),-z,defs $^ -lm -o $@

# Hidden symbols still collide with a program's in a static link. One relocatable object resolves
# the references between them, including those to libgcc's CPU detection, so they can become local.
$(BUILD)/librelocd.o: $(CORE_OBJECTS)
	$(call step,LINK) $(CC) -r -nostdlib $^ -lgcc -o $@ && $(OBJCOPY) --localize-hidden $@

$(BUILD)/librelocd.a: $(BUILD)/librelocd.o
$(BUILD)/libcore.a: $(CORE_OBJECTS)
$(BUILD)/libapi.a: $(call objects,$(call find,api,%.c))
$(BUILD)/libserver.a: $(call objects,$(filter-out server/main.c,$(call find,server,%.c)))
$(BUILD)/%.a:
	$(call step,AR) $(RM) $@; $(AR) qcs $@ $^

$(BUILD)/%.o: %.c Makefile | check-compiler
	$(call step,CC) $(COMPILE) -c $< -o $@

define kernel_rule
$(BUILD)/%.$(1).o: %.kernel.c Makefile | check-compiler
	$$(call step,CC) $$(COMPILE) -O3 -fno-trapping-math -DKERNEL_ISA=$(1) $$(ISA_FLAGS_$(1)) \
		-c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call kernel_rule,$(isa))))

build-packages:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES)

run: build-packages
	@$(MAKE) $(BUILD)/relocd
	@printf '\nFrom another terminal in this directory, localize a robot:\n\n  %s\n\n' \
		'curl -d @examples/localize.json http://127.0.0.1:$(PORT)/v1/localize'
	@exec $(BUILD)/relocd --port $(PORT) --data $(BUILD)/data --examples

clean:
	$(RM) -r $(BUILD)

# A container build has no tests directory.
-include $(wildcard tests/*.mk tests/*/*.mk docker/*.mk .ci/*.mk)
-include $(call find,$(addprefix $(BUILD)/,core api server tests),%.d)
