-- Work for a Lua interpreter, as a --program: recursion, tables, sorting and
-- strings, in about equal parts.
--
--   lua mixed.lua [ROUNDS]
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function tree(depth)
  if depth == 0 then return {} end
  return { left = tree(depth - 1), right = tree(depth - 1) }
end

local function nodes(root)
  if not root.left then return 1 end
  return 1 + nodes(root.left) + nodes(root.right)
end

local function sorting(count)
  local values, seed = {}, 1
  for index = 1, count do
    seed = (seed * 1103515245 + 12345) % 2147483648
    values[index] = seed
  end
  table.sort(values, function(a, b) return a > b end)
  return values[count // 2]
end

local function strings(count)
  local words, seen, different = {}, {}, 0
  for index = 1, count do
    words[index] = string.format("w%d", index * 7919 % 5003):upper()
  end
  for word in table.concat(words, " "):gsub("W", "word"):gmatch("%w+") do
    if not seen[word] then different = different + 1 end
    seen[word] = true
  end
  return different
end

local sum = 0
for _ = 1, tonumber(arg[1] or 20) do
  sum = sum + fibonacci(28) + nodes(tree(15)) + sorting(30000) + strings(40000)
end
print(sum)
