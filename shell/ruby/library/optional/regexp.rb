# Regexp and MatchData. $~ and $1 are true globals here, so the library's own searches use `search`, which sets none.

class Regexp
  IGNORECASE = 1
  EXTENDED = 2
  MULTILINE = 4
  FLAGS = { 'm' => MULTILINE, 'i' => IGNORECASE, 'x' => EXTENDED }.freeze

  attr_reader :source, :options

  # A literal calls this each time that it is reached.
  def self.compile(source, flags = nil, _encoding = nil)
    @literals = {} if !@literals || @literals.size > 500
    @literals["#{flags}/#{source}"] ||= new(source, flags)
  end

  def self.escape(text)
    spaces = { "\n" => '\n', "\r" => '\r', "\t" => '\t', "\f" => '\f' }
    text.to_s.chars.map { |char| spaces[char] || ('.*?+^$|\\(){}[]-# '.include?(char) ? "\\#{char}" : char) }.join
  end

  def self.quote(text) = escape(text)
  def self.union(*parts) = new(parts.flatten.map { |part| part.is_a?(Regexp) ? part.to_s : escape(part) }.join('|'))
  def self.last_match(group = nil) = group && $~ ? $~[group] : $~

  def self.last_match=(match)
    $~ = match
    Hbsh::Pattern.set_groups(match ? match.to_a : [])
  end

  def initialize(source, flags = nil)
    source, flags = source.source, source.options if source.is_a?(Regexp)
    flags = flags.chars.inject(0) { |all, flag| all | FLAGS.fetch(flag, 0) } if flags.is_a?(String)
    @source = source.dup.freeze
    @options = flags.is_a?(Integer) ? flags : (flags ? IGNORECASE : 0)
    @pattern = Hbsh::Pattern.new(@source, @options)
  end

  def search(text, from = 0)
    return nil if text.nil?

    text = text.to_s if text.is_a?(Symbol)
    offsets = @pattern.search(text, from < 0 ? from + text.size : from)
    offsets && MatchData.new(self, text, offsets)
  end

  def search_all(text)
    text = text.dup.freeze
    matches = []
    from = 0
    while (match = search(text, from))
      matches << match
      from = match.end(0) + (match[0].empty? ? 1 : 0)
    end
    matches
  end

  def match(text, from = 0)
    match = Regexp.last_match = search(text, from)
    match && block_given? ? yield(match) : match
  end

  def match?(text, from = 0) = !search(text, from).nil?
  def =~(text) = match(text)&.begin(0)
  def ===(text) = (text.is_a?(String) || text.is_a?(Symbol)) && !match(text).nil?
  def ==(other) = other.is_a?(Regexp) && source == other.source && options == other.options
  alias eql? ==
  def hash = source.hash
  def names = /\(\?<(\w+)>/.search_all(source).map { |match| match[1] }
  def group_number(name) = @pattern.group_number(name.to_s)
  def inspect = "/#{source.gsub('\/', '/').split('/', -1).join('\/')}/#{flags(true)}"
  def to_s = "(?#{flags(true)}#{"-#{flags(false)}".chomp('-')}:#{source})"
  def flags(are_set) = FLAGS.keys.select { |flag| (options & FLAGS[flag] != 0) == are_set }.join
end

class MatchData
  attr_reader :regexp, :string

  def initialize(regexp, string, offsets)
    @regexp = regexp
    @string = string.frozen? ? string : string.dup.freeze
    @offsets = offsets
  end

  def [](group, *length)
    return to_a[group, *length] unless group.is_a?(String) || group.is_a?(Symbol)

    to_a[number_of(group)]
  end

  def number_of(group)
    number = group.is_a?(Integer) ? group : regexp.group_number(group)
    number >= 0 && number < size ? number : raise(IndexError, "undefined group name reference: #{group}")
  end

  def offset(group) = @offsets[2 * number_of(group), 2].map { |at| at < 0 ? nil : at }
  def begin(group) = offset(group)[0]
  def end(group) = offset(group)[1]
  def size = @offsets.size / 2
  alias length size
  def to_a = Array.new(size) { |i| @offsets[2 * i] < 0 ? nil : string[@offsets[2 * i]...@offsets[2 * i + 1]] }
  def captures = to_a.drop(1)
  def names = regexp.names
  def named_captures = names.map { |name| [name, self[name]] }.to_h
  def values_at(*groups) = groups.map { |group| self[group] }
  def pre_match = string[0, @offsets[0]]
  def post_match = string[@offsets[1]..-1]
  def to_s = self[0]

  def inspect
    labels = names.empty? ? (1...size).to_a : names
    "#<MatchData #{to_s.inspect}#{labels.map { |label| " #{label}:#{self[label].inspect}" }.join}>"
  end

  # A replacement, with its \1 and \k<name> filled in.
  def expand(template)
    return template unless template.include?('\\')

    Hbsh.replace(template, /\\(?:(\d)|k<(\w+)>|([&`'\\]))/.search_all(template)) do |found|
      others = { '&' => self[0], '`' => pre_match, "'" => post_match, '\\' => '\\' }
      found[3] ? others[found[3]] : self[found[2] || found[1].to_i]
    end
  end
end

module Hbsh
  # The text, with what the block gives in place of each match.
  def self.replace(text, matches)
    done = 0
    pieces = matches.map do |match|
      before = text[done...match.begin(0)]
      done = match.end(0)
      before + yield(match).to_s
    end
    pieces.join + text[done..-1]
  end
end
