-- For wrk: deposits one cent in each account in turn. Its argument is how many there are.

local requests, last = {}, 0

function init(arguments)
  for account = 1, tonumber(arguments[1]) do
    requests[account] = wrk.format("POST", "/accounts/" .. account .. "/deposit", nil, '{"cents":1}')
  end
end

function request()
  last = last % #requests + 1
  return requests[last]
end

function done(summary)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  local format = '{"answered":%d,"failed":%d,"microseconds":%d}\n'
  io.write(format:format(summary.requests, failed, summary.duration))
end
