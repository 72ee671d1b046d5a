# make bench        times every endpoint on simulated worlds, and prints Markdown tables
#                   SEED=7 repeats a run; ONLY='search isa' picks sections;
#                   RECORDINGS=directory measures your own sites (docs/recordings.md)
# make fit-scan-model RECORDINGS=directory   fits the scan model to your own sites
# make test-bench   checks, at the smallest sizes, that the benchmark still runs

BENCH_PROGRAMS := $(BUILD)/relocd $(BUILD)/tests/bench/site
BENCH_ENVIRONMENT := RELOCD=$(BUILD)/relocd PYTHONPATH=tests/http:tests/load

.PHONY: bench fit-scan-model test-bench

# The tables alone go to standard output.
bench:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) python3-yaml python3-jsonschema >&2
	@$(MAKE) --silent $(BENCH_PROGRAMS) >&2
	@$(BENCH_ENVIRONMENT) $(PYTHON) tests/bench/bench.py $(if $(SEED),--seed $(SEED)) \
		$(if $(RECORDINGS),--recordings '$(RECORDINGS)') $(BENCH_FLAGS) $(ONLY)

fit-scan-model:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) python3-yaml python3-jsonschema python3-numpy >&2
	@$(MAKE) --silent $(BUILD)/relocd >&2
	@$(BENCH_ENVIRONMENT) $(PYTHON) tests/bench/fit_scan_model.py '$(RECORDINGS)' $(FIT_FLAGS)

test-bench: $(BENCH_PROGRAMS) | test-packages
	@$(BENCH_ENVIRONMENT) $(PYTHON) -m pytest -q -p no:cacheprovider tests/bench

$(BUILD)/tests/bench/site: $(addprefix $(BUILD)/tests/bench/,site.o textbook.o) $(BUILD)/libcore.a
	$(call step,LINK) $(LINK) $^ -lm -o $@

$(BUILD)/tests/bench/test_textbook: $(BUILD)/tests/bench/textbook.o
