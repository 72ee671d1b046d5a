extends:
  - recommended-strict
rules:
  # The service really does run on localhost, and a licence is for the project's owner to state.
  no-server-example.com: off
  info-license: off
