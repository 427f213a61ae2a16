mnote:
  tools:
    disabled:
      - mnote.page.purge
