# String's methods that take a Regexp, and others that mruby lacks.

class String
  %i[split index rindex partition start_with? slice slice!].each { |name| alias_method "plain_#{name}", name }

  def =~(pattern) = pattern =~ self
  def match(pattern, from = 0, &block) = Regexp.new(pattern).match(self, from, &block)
  def match?(pattern, from = 0) = Regexp.new(pattern).match?(self, from)

  def scan(pattern)
    found = Hbsh.as_regexp(pattern).search_all(self).map do |match|
      Regexp.last_match = match
      item = match.size > 1 ? match.captures : match[0]
      yield item if block_given?
      item
    end
    block_given? ? self : found
  end

  def sub(pattern, with = nil, &block) = dup.tap { |copy| copy.sub!(pattern, with, &block) }
  def gsub(pattern, with = nil, &block) = dup.tap { |copy| copy.gsub!(pattern, with, &block) }
  def sub!(pattern, with = nil, &block) = substitute([Hbsh.as_regexp(pattern).search(self)].compact, with, &block)
  def gsub!(pattern, with = nil, &block) = substitute(Hbsh.as_regexp(pattern).search_all(self), with, &block)

  def substitute(matches, with)
    return Regexp.last_match = nil if matches.empty?

    replace(Hbsh.replace(self, matches) do |match|
      Regexp.last_match = match
      with.nil? ? yield(match[0]) : with.is_a?(Hash) ? with[match[0]] : match.expand(with)
    end)
  end

  def split(pattern = nil, limit = 0)
    return plain_split(pattern == ' ' ? nil : pattern, limit) unless pattern.is_a?(Regexp)
    return [] if empty?

    done = 0
    cuts = 0
    fields = []
    pattern.search_all(self).each do |match|
      break if limit > 0 && cuts == limit - 1
      next if match[0].empty? && (match.begin(0) == done || match.begin(0) == size)

      fields.push(self[done...match.begin(0)], *match.captures.compact)
      done = match.end(0)
      cuts += 1
    end
    fields << self[done..-1]
    fields.pop while limit == 0 && fields.last == ''
    fields
  end

  def index(part, from = 0) = part.is_a?(Regexp) ? part.match(self, from)&.begin(0) : plain_index(part, from)

  def rindex(part, from = size)
    return plain_rindex(part, from) unless part.is_a?(Regexp)

    (from < 0 ? from + size : from).downto(0).find { |at| part.match(self, at)&.begin(0) == at }
  end

  def partition(part)
    return plain_partition(part) unless part.is_a?(Regexp)

    part.match(self) { |match| [match.pre_match, match[0], match.post_match] } || [dup, '', '']
  end

  def start_with?(*parts) = parts.any? { |part| part.is_a?(Regexp) ? index(part) == 0 : plain_start_with?(part) }

  def [](part, more = nil)
    return part.match(self) { |match| match[more || 0] } if part.is_a?(Regexp)

    more ? plain_slice(part, more) : plain_slice(part)
  end
  alias slice []

  def slice!(part, *more)
    return plain_slice!(part, *more) unless part.is_a?(Regexp)

    part.match(self) { |match| plain_slice!(match.begin(0), match[0].size) }
  end

  # Strings are always bytes.
  def b = dup
  def force_encoding(_name) = self
  def encode(*) = dup
  def to_java_bytes = dup
  def +@ = frozen? ? dup : self
  def -@ = dup.freeze
  def sum = bytes.sum
end

module Hbsh
  def self.as_regexp(pattern) = pattern.is_a?(Regexp) ? pattern : Regexp.compile(Regexp.escape(pattern))
end

class Symbol
  def =~(pattern) = pattern =~ self
  def start_with?(*parts) = to_s.start_with?(*parts)
  def end_with?(*parts) = to_s.end_with?(*parts)
end

class NilClass
  def =~(_pattern) = nil
end
