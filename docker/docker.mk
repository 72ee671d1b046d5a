# make container-test   builds the image with buildah and runs it; needs root and micromamba,
#                       but no Docker engine

.PHONY: container-test
container-test:
	@$(INSTALL_PACKAGES) buildah mmdebstrap curl
	@docker/test.sh $(abspath $(BUILD))/container
