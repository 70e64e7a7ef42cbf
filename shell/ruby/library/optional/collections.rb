# Everyday methods of collections and numbers that mruby lacks.

module Enumerable
  def sum(start = 0) = inject(start) { |total, item| total + (block_given? ? yield(item) : item) }
  def grep_v(pattern) = reject { |item| pattern === item }
  def to_set = Set.new(self)

  %i[any? all? none?].each do |name|
    alias_method "plain_#{name}", name
    define_method(name) do |*pattern, &block|
      __send__("plain_#{name}", &(pattern.empty? ? block : proc { |item| pattern[0] === item }))
    end
  end
end

class Array
  alias repeated *
  def *(other) = other.is_a?(String) ? join(other) : repeated(other)
  def sort_by!(&block) = replace(sort_by(&block))
  def min(count = nil, &block) = count ? sort(&block).first(count) : super(&block)
  def max(count = nil, &block) = count ? sort(&block).reverse.first(count) : super(&block)
end

class Range
  def step(stride = 1, &block)
    raise ArgumentError, "step can't be 0" if stride == 0
    return to_enum(:step, stride) unless block

    if first.is_a?(Numeric)
      first.step(self.end, stride) { |value| block.call(value) unless exclude_end? && value == self.end }
    else
      each_with_index { |value, index| block.call(value) if index % stride == 0 }
    end
    self
  end
  alias % step
end

class Integer
  def even? = self % 2 == 0
  def odd? = !even?
  def pred = self - 1
  def ord = self
  def fdiv(other) = to_f / other
  def pow(exponent) = self**exponent
  def gcd(other) = other == 0 ? abs : other.gcd(self % other)
  def digits(base = 10) = to_s(base).chars.reverse.map { |digit| digit.to_i(base) }
end

module Kernel
  def rand(limit = 0) = limit.is_a?(Range) ? limit.min + Random.rand(limit.size) : Random.rand(limit)
end
