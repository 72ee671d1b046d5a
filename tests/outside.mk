# make test-console    drives the console in headless Chromium
# make test-examples   runs the examples
# make test-install    clones the last commit, then builds, installs and packages the program
#                      and the library
# make lint-web        ESLint and the type checker, on the console and the TypeScript example
# make screenshot      retakes docs/images/console.png
#
# These gain nothing from a sanitizer, so they are not part of `make test`.

CONSOLE_PACKAGES := chromium
EXAMPLE_PACKAGES := curl jq
CLONE_PACKAGES := git lintian pkgconf g++
CI_PACKAGES += $(CONSOLE_PACKAGES) $(EXAMPLE_PACKAGES) $(CLONE_PACKAGES)

CONSOLE_TOOLS := tests/console/node_modules
CLIENT := examples/typescript
USER_PYTEST = PYTHONPATH=tests/http:examples/ros2 $(PYTHON) -m pytest -q -p no:cacheprovider

.PHONY: check-node test-console test-examples test-install lint-web screenshot

check-node:
	@version=$$(node --version 2>/dev/null); major=$${version%%.*}; \
	[ "$${major#v}" -ge 26 ] 2>/dev/null || { \
		echo "This target needs Node.js 26 or newer, but node is $${version:-not installed}." \
			"See docs/install.md."; exit 1; } >&2

%/node_modules: %/package-lock.json | check-node
	@$(INSTALL_PACKAGES) ca-certificates
	@cd $* && npm ci --silent --no-audit --no-fund --ignore-scripts && touch node_modules

$(CLIENT)/build/client.js: $(CLIENT)/client.ts openapi.yaml $(CLIENT)/node_modules
	@cd $(CLIENT) && npm run --silent build || { $(RM) -r build; exit 1; }

lint: lint-web
lint-web: $(CONSOLE_TOOLS) $(CLIENT)/build/client.js
	$(CONSOLE_TOOLS)/@typescript/native/bin/tsc --project tests/console
	$(CONSOLE_TOOLS)/.bin/eslint --config tests/console/eslint.config.js --max-warnings 0 \
		api/console tests/console $(CLIENT)/client.ts

test-console: $(BUILD)/relocd $(CONSOLE_TOOLS)
	@$(INSTALL_PACKAGES) $(CONSOLE_PACKAGES) curl
	@RELOCD=$< node --test-reporter=spec tests/console/console.test.js

screenshot: $(BUILD)/relocd $(CONSOLE_TOOLS)
	@$(INSTALL_PACKAGES) $(CONSOLE_PACKAGES) fonts-inter optipng
	@RELOCD=$< node tests/console/screenshot.js docs/images/console.png
	@optipng -quiet docs/images/console.png

test-examples: $(BUILD)/relocd $(CLIENT)/build/client.js
	@$(INSTALL_PACKAGES) $(TEST_PACKAGES) $(EXAMPLE_PACKAGES)
	@RELOCD=$< $(USER_PYTEST) tests/examples

test-install:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) $(TEST_PACKAGES) $(CLONE_PACKAGES)
	@CC='$(CC)' CXX='$(CXX)' $(USER_PYTEST) tests/install
