-- What the test adds to the manual's lines: the user's usual server, and ways to see and answer what needs a screen.

vim.lsp.config('tsc', { cmd = { 'tsc', '--lsp', '--stdio' }, filetypes = { 'typescript' }, root_markers = { 'tsconfig.json' } })
vim.lsp.enable('tsc')

local inputlist = vim.fn.inputlist
vim.fn.inputlist = function(lines)
  vim.g.offered = table.concat(lines, '\n')
  return inputlist(lines)
end

-- With no screen Neovim would take the default, which is yes.
local yes, no = 1, 2
vim.fn.confirm = function(question)
  return question:find('report.ts:2:62') and yes or no
end
