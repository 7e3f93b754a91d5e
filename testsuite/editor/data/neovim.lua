-- SPDX-License-Identifier: GPL-2.0-or-later
-- Mends the open script as a user would, and writes what Neovim saw.
local function session()
	local seen, line = { colours = {} }, vim.fn.getline(1)

	for _, word in ipairs({ "probe", '"', "$#", "int c", "said" }) do
		table.insert(seen.colours, vim.fn.synIDattr(vim.fn.synID(1, line:find(word, 1, true), 1), "name"))
	end
	assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end))
	local first = vim.diagnostic.get(0)[1]
	seen.error = line:sub(first.col + 1, first.end_col)
	vim.api.nvim_buf_set_text(0, 0, first.col + 3, 0, first.col + 3, { "c" })
	assert(vim.wait(60000, function() return #vim.diagnostic.get(0, { severity = 1 }) == 0 end))
	vim.api.nvim_win_set_cursor(0, { 1, first.col })
	local function ask(method, parameters)
		return select(2, next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, parameters, 60000))).result
	end
	seen.hover = ask("hover", vim.lsp.util.make_position_params(0, "utf-16")).contents.value
	vim.lsp.util.apply_text_edits(ask("formatting", vim.lsp.util.make_formatting_params()), vim.fn.bufnr(), "utf-16")
	seen.lines = vim.api.nvim_buf_get_lines(0, 0, -1, true)
	vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen")
end

local is_done, problem = pcall(session)
io.stderr:write(tostring(problem))
vim.cmd(is_done and "qall!" or "cquit")
