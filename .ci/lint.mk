# make lint   runs every linter; ONLY=server/ narrows the C linters to the files under a path
# make format rewrites the C files in the project's style

CLANG_FORMAT := clang-format-$(CLANG_VERSION)
CLANG_TIDY := clang-tidy-$(CLANG_VERSION)
CI_PACKAGES += $(CLANG_FORMAT) $(CLANG_TIDY) flake8 mypy shellcheck python3-numpy

SOURCE_DIRECTORIES := core api server tests examples docker docs .ci
C_FILES = $(filter $(ONLY)%,$(call find,$(SOURCE_DIRECTORIES),%.c %.h))
PYTHON_FILES = $(call find,$(SOURCE_DIRECTORIES),%.py)
TYPED_PYTHON = $(filter-out tests/http/% tests/examples/% tests/install/% tests/load/% \
	tests/bench/%,$(PYTHON_FILES))
SHELL_FILES = $(call find,$(SOURCE_DIRECTORIES),%.sh) .ci/install-packages $(wildcard .ci/run)

.PHONY: ci-packages lint format lint-format lint-tidy lint-layers lint-python lint-shell \
	lint-openapi

ci-packages:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) $(TEST_PACKAGES) $(CI_PACKAGES)

lint: lint-format lint-tidy lint-layers lint-python lint-shell lint-openapi

format:
	@$(CLANG_FORMAT) -i $(C_FILES)

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)

lint-tidy: $(addsuffix .tidy,$(filter %.c,$(C_FILES)))

%.c.tidy: %.c
	@$(CLANG_TIDY) --quiet $< -- $(CORE_CFLAGS) $(if $(filter core/%,$<),,$(SYSTEM_CFLAGS)) \
		$(if $(filter examples/%,$<),-Icore) -DKERNEL_ISA=baseline -fno-caret-diagnostics

lint-layers: $(CORE_OBJECTS)
	@.ci/check-layers.sh $(filter-out $(BUILD)/core/base/context.o,$^)

lint-python:
	$(PYTHON) -m flake8 $(PYTHON_FILES)
	$(if $(TYPED_PYTHON),$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(TYPED_PYTHON))

lint-shell:
	shellcheck $(SHELL_FILES)

lint-openapi: check-node
	REDOCLY_TELEMETRY=off REDOCLY_SUPPRESS_UPDATE_NOTICE=true CI=true \
		npx --yes --loglevel=error @redocly/cli@2.98.0 lint --config .ci/redocly.yaml openapi.yaml
