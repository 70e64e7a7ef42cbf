"""Scripts in the styles that real projects use give the same text and tables as in the stock shell."""

from differential import assert_same

from harness.lab import SOURCE

# IRB would otherwise print the lines of each block.
SCRIPT = r"""conf.verbose = false
require 'time'; require 'date'; require 'json'; require 'set'; require 'digest'; require 'csv'; nil
import org.apache.hadoop.hbase.HConstants; nil

# A schema from a list, made only where it is missing.
PREFIX = ENV['NO_SUCH_PREFIX'] || 'styled'
schema = {
  'events' => [{NAME => 'e', VERSIONS => HConstants::ALL_VERSIONS}, {NAME => 'w', TTL => 7 * 24 * 3600}],
  'users'  => %w[a b].map { |f| {NAME => f, TTL => org.apache.hadoop.hbase.HConstants::FOREVER} },
}
def ensure_table(name, families, splits = [])
  if list(name).include?(name)
    puts "#{name} is there"
  else
    create name, *families, {SPLITS => splits}
  end
end
2.times do
  splits = (64...256).step(64).map { |i| '%02x' % i }
  schema.each_pair { |suffix, families| ensure_table "#{PREFIX}_#{suffix}", families, splits }
end

# Loading through a table object, after whose commands the stock shell leaves the line open.
users = get_table "#{PREFIX}_users"
CSV.parse("ann,\"Lee, A\",31\nbob,,45").each_with_index do |(id, name, age), i|
  row = Digest::MD5.hexdigest(id)[0, 2] + '|' + id
  users.put row, 'a:name', name, 1000 + i unless name.nil?
  users.put row, 'b:age', age.to_i * 1.5, 1000 + i
  puts
end
for i in '0'..'2' do put "#{PREFIX}_events", "row-#{i}", "e:#{i}", [i.to_i].pack('N'), 5 end; nil
users.scan; puts
users.scan LIMIT => 1, COLUMNS => ['b']; puts
users.delete '9f|bob', 'b:age'; puts
n = users.count.tap { puts }
puts "#{n} user" if n > 0 && is_enabled(users.name)
scan "#{PREFIX}_events", {STARTKEY => 'row-1', ENDROW => 'row-2'}

# Choosing tables by pattern.
list("#{PREFIX}.*").grep(/_(e\w+)$/) { $1 }
list("#{PREFIX}.*").each do |table|
  case table
  when /users\z/ then puts "keep #{table.sub(/^(?<prefix>[^_]+)_/, '\k<prefix>:')}"
  when /_(ev)(\w+)/ then printf("%-15s %s\n", table, Regexp.last_match(2).upcase)
  end
end

# Dated names.
day = Time.parse('2021-03-01 23:30:05 UTC')
day.strftime('%Y%m%d-%H%M%S.%L %j %a %b %e %-m %y %F %T %z %s %3N %I%p %^B %10A %% %U %V %D')
(1..2).map { |back| "d_#{(Date.parse(day.iso8601) - back).strftime('%Y%m%d')}" } << (Date.new(2020, 1, 31) >> 1).to_s

[Date.strptime('t_20210301', 't_%Y%m%d').to_s, rand(3..3), %w[a b] * '-', %w[a b].any?(&:empty?), [1, 2].max(1)]
begin; File.read('/no/such/file'); rescue Errno::ENOENT => e; e.message; end
%w[events users].map { |suffix| flush "#{PREFIX}_#{suffix}" }

# Errors of the script's own.
tries = 0
begin
  begin
    raise ArgumentError, "try #{tries += 1}"
  rescue ArgumentError => e
    retry if tries < 2
    raise
  ensure
    puts 'tidied'
  end
rescue
  puts "gave up: #{$!.message} (#{$!.class})"
end
[defined?(tries), defined?(none), defined?(NAME), defined?(NOPE), defined?(@none), defined?(list), defined?(n.abs)]

# Text.
['a=1, b=2'.scan(/(\w)=(\d)/), 'x' !~ /y/, "a\nb" =~ /a.b/m, 'k:v'.match(/(?<k>\w):(?<v>\w)/), /\h+/.match('zfF')[0]]
['a.b'.gsub('.', '_'), 'ab'.gsub(/(a)(b)/, '\2\1\\\\'), 'ab'.gsub(/\w/) { |c| c.upcase + $& }, 'abc'.gsub(//, '-')]
['a, b,c,,'.split(/,\s*/), 'a,b,c'.split(/,/, 2), 'abc'.split(//), ' a  b '.split, 'a1b'.split(/(\d)/), ' a'.split(/ /)]
['ab12'[/\d+/], 'ab12'[/([a-z])(\d)/, 2], 'abc'[1, 5], 'ab'.rindex(/b/), 'a=b'.partition(/=/), Regexp.union('a.', /b/i)]
[JSON.parse('{"a": [1, 2.5, null]}'), {'a' => ["x\n\"", nil]}.to_json, Set.new([1, 1]).size, [1, 2].sum, "é\t\e"]
[THROTTLE, SPACE, NONE, READ, NO_WRITES, CLUSTER_KEY, FOREVER, HBaseConstants::ENDKEY, java.lang.Long::MAX_VALUE]
"org.apache.hadoop.hbase.client.Scan, defined?(x) and coprocessor$1 => are only text here"
conf.echo = false
:unseen
"""


def test_scripts_in_everyday_ruby(route):
    def outcome():
        try:
            return [SOURCE.judge("cells", f"styled_{suffix}") for suffix in ("events", "users")]
        finally:
            SOURCE.judge("dropAll", "styled_")

    lines = assert_same(route.source, SCRIPT, outcome)
    assert {"styled_users is there", "1 user", "gave up: try 2 (ArgumentError)", '=> ["events"]'} <= set(lines)
    assert not any("ERROR" in line for line in lines)


def test_the_output_of_describe_can_be_pasted_into_create(direct, name):
    coprocessor = "|org.apache.hadoop.hbase.coprocessor.MultiRowMutationEndpoint|5|"
    direct.source.ruby(
        f"create '{name}', {{NAME => 'a', TTL => 90000, COMPRESSION => 'GZ'}}, 'b', MAX_FILESIZE => 1 << 30\n"
        f"alter '{name}', METHOD => 'table_att', 'coprocessor' => '{coprocessor}'"
    )

    def described(table):
        lines = direct.source("describe", table).out.splitlines()
        return [line.removeprefix(f"{table}, ") for line in lines if "{" in line]

    assert "coprocessor$1 =>" in described(name)[0]
    direct.source.ruby(f"create '{name}b', " + ",\n".join(described(name)))
    assert described(name + "b") == described(name)
