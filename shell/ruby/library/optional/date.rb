# Dates, as scripts use them to name and to expire things. Adding a number adds days.

class Date
  include Comparable
  attr_reader :to_time

  def self.today = Time.now.to_date
  def self.parse(text) = Time.parse(text).to_date
  def self.strptime(text, template = '%F') = Time.strptime(text, template).to_date

  def initialize(year, month = 1, day = 1)
    @to_time = Time.gm(year, month, day)
  end

  %i[year month mon day mday wday yday strftime].each do |name|
    define_method(name) { |*args| to_time.__send__(name, *args) }
  end

  def at(time) = dup.tap { |date| date.instance_variable_set(:@to_time, time) }
  def +(days) = at(to_time + days * 86_400)
  def -(other) = other.is_a?(Date) ? ((to_time - other.to_time) / 86_400).round : self + -other
  def <=>(other) = to_time <=> other.to_time
  def next_day(days = 1) = self + days
  def prev_day(days = 1) = self - days
  def succ = next_day
  def upto(last, &block) = (self..last).each(&block)
  def to_date = to_time.to_date
  def to_s = strftime('%F')
  def iso8601 = to_s
  def inspect = "#<#{self.class}: #{self}>"

  def >>(months)
    years, index = (year * 12 + month - 1 + months).divmod(12)
    last = Date.new(years + index / 11, (index + 1) % 12 + 1) - 1
    Date.new(years, index + 1, [day, last.day].min)
  end

  def <<(months) = self >> -months
end

class DateTime < Date
  def self.now = new(1970).at(Time.now)
  def self.parse(text) = new(1970).at(Time.parse(text))
  def self.strptime(text, template) = new(1970).at(Time.strptime(text, template))
  def to_s = strftime('%FT%T%:z')
end
