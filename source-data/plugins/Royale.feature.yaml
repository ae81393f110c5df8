plugin: Royale
modes: [rising_tide]
modules: [RoyaleRuntime]
