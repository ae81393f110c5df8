plugin: Breach
modes: [vault_raid]
modules: [BreachRuntime]
