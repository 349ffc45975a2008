-- One round trip of a worker: submit fetch results, enqueue URLs, renew leases and claim more URLs.
-- KEYS: job hash, result log, URL queue, bitmap of enqueued URLs, set of enqueued retries, pause key.
-- ARGV: the worker ID, the request as JSON, then one fetch result for each of `request.acks`.
local job_key, log_key, queue_key, enqueued_key, retried_key, pause_key = unpack(KEYS)
local worker_id, request = ARGV[1], cjson.decode(ARGV[2])

-- The worker's database must be a prefix of the log. If it is not, Redis has lost data.
if redis.call('EXISTS', job_key) == 0
  or (request.last_log_id ~= '0' and #redis.call('XRANGE', log_key, request.last_log_id, request.last_log_id) == 0) then
  return false
end

-- A URL is acknowledged in the same step that stores its page and its links.
for index, entry in ipairs(request.acks) do
  redis.call('XADD', log_key, '*', worker_id, ARGV[2 + index])
  if entry ~= '' then
    redis.call('XACK', queue_key, 'workers', entry)
    redis.call('XDEL', queue_key, entry)
  end
end

-- Every worker derives the same entries from the log; only the first submission of each is enqueued.
for _, new_entry in ipairs(request.new_entries) do
  local url_index, attempt, entry = unpack(new_entry)
  local is_new
  if attempt == 0 then
    is_new = redis.call('SETBIT', enqueued_key, url_index, 1) == 0
  else
    is_new = redis.call('SADD', retried_key, url_index .. ':' .. attempt) == 1
  end
  if is_new then
    redis.call('XADD', queue_key, '*', 'entry', entry)
  end
end

-- Claiming an entry sets its idle time: 0 renews the lease, and `lease_ms` releases it.
for _, entry in ipairs(request.leased_ids) do
  redis.call('XCLAIM', queue_key, 'workers', worker_id, 0, entry, 'IDLE', request.idle_ms, 'JUSTID')
end

local entries = {}
if request.claim_count > 0 then
  if #redis.call('XPENDING', queue_key, 'workers', 'IDLE', request.lease_ms, '-', '+', 1) > 0 then
    local cursor = '0'
    repeat
      cursor, entries = unpack(redis.call(
        'XAUTOCLAIM', queue_key, 'workers', worker_id, request.lease_ms, cursor, 'COUNT', request.claim_count
      ))
    until #entries > 0 or cursor == '0-0'
  else
    local response = redis.call(
      'XREADGROUP', 'GROUP', 'workers', worker_id, 'COUNT', request.claim_count, 'STREAMS', queue_key, '>'
    )
    entries = response and response[1][2] or {}
  end
end

local unclaimed_count = redis.call('XLEN', queue_key) - redis.call('XPENDING', queue_key, 'workers')[1]
local log_entries = redis.call('XRANGE', log_key, '(' .. request.last_log_id, '+', 'COUNT', request.log_batch_size)
return {entries, log_entries, unclaimed_count, redis.call('PTTL', pause_key)}
