# Directories, sets, random names, timing and IRB.

module Errno
  class ENOENT < IOError; end
end

class << IO
  alias plain_sysopen sysopen

  def sysopen(path, *how)
    plain_sysopen(path, *how)
  rescue RuntimeError
    raise IOError, "Cannot open #{path}" if File.exist?(path)

    raise Errno::ENOENT, "No such file or directory - #{path}"
  end
end

module Dir
  def self.glob(pattern, &block) = block ? Hbsh.find_files(pattern).each(&block) : Hbsh.find_files(pattern)
  def self.[](pattern) = glob(pattern)
  def self.entries(path) = glob("#{Regexp.escape(path)}/{.*,*}").map { |file| File.basename(file) }
  def self.children(path) = entries(path) - %w[. ..]
  def self.foreach(path, &block) = entries(path).each(&block)
  def self.exist?(path) = File.directory?(path)
  def self.mkdir(path) = Hbsh.make_directories(path) && 0
  def self.pwd = File.expand_path('.')
  def self.home = ENV['HOME']
end

module FileUtils
  def self.mkdir_p(path) = Dir.mkdir(path) && [path]
end

class Set
  include Enumerable

  def self.[](*items) = new(items)

  def initialize(items = [])
    @members = {}
    merge(items)
  end

  def add(item) = tap { @members[item] = true }
  alias << add
  def add?(item) = include?(item) ? nil : add(item)
  def merge(items) = tap { items.each { |item| add(item) } }
  def delete(item) = tap { @members.delete(item) }
  def include?(item) = @members.key?(item)
  alias member? include?
  alias === include?
  def each(&block) = @members.keys.each(&block)
  def size = @members.size
  alias length size
  def empty? = size == 0
  def dup = Set.new(self)
  def |(other) = dup.merge(other)
  alias + |
  def &(other) = Set.new(to_a & other.to_a)
  def -(other) = Set.new(to_a - other.to_a)
  def ==(other) = other.is_a?(Set) && size == other.size && (self - other).empty?
  def inspect = "#<Set: {#{map(&:inspect).join(', ')}}>"
  alias to_s inspect
end

module SecureRandom
  def self.random_bytes(count = 16) = File.read('/dev/urandom', count)
  def self.hex(count = 16) = random_bytes(count).unpack1('H*')
  def self.uuid = [hex(4), hex(2), "4#{hex(2)[1, 3]}", "#{%w[8 9 a b].sample}#{hex(2)[1, 3]}", hex(6)].join('-')
end

module Benchmark
  def self.realtime
    start = Time.now
    yield
    Time.now - start
  end
end

# Of its settings, only echo has an effect.
module IRB
  def self.conf = {}

  def self.echo=(echoes)
    $hbsh_is_silent = !echoes
  end

  def self.method_missing(*) = self
end
