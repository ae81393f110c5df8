-- Works on the project that `datac init` writes. Any error leaves Neovim to exit with a failure.

local function wait(what, condition)
  assert(vim.wait(20000, condition, 10), "timed out waiting for " .. what)
end

local function ask(method, extra)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), extra or {})
  local _, response = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 20000)))
  return assert(response.result, vim.inspect(response))
end

vim.cmd("edit data/monsters.yaml")
wait("the server", function() return vim.lsp.buf.server_ready() end)

vim.cmd("%s/item: sword/item: swrod/")
wait("a diagnostic", function() return #vim.diagnostic.get(0) == 1 end)
local found = vim.diagnostic.get(0)[1]
assert(found.code == "unknown-reference" and found.message:find("did you mean `sword`"), found.message)

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
local offer = vim.tbl_filter(function(item) return item.label == "steel_sword" end, ask("completion").items)[1]
vim.lsp.util.apply_text_edits({ offer.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
wait("the diagnostic to go", function() return #vim.diagnostic.get(0) == 0 end)

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
assert(ask("hover").contents.value:find("name: Steel Sword"))
assert(#ask("references", { context = { includeDeclaration = true } }) == 3)
vim.lsp.util.jump_to_location(ask("definition")[1], "utf-16")
assert(vim.api.nvim_get_current_line():find("^steel_sword,"))

wait("the second buffer", function() return vim.lsp.buf.server_ready() end)
vim.lsp.util.apply_workspace_edit(ask("rename", { newName = "blade" }), "utf-16")
vim.cmd("wall | qall")
