# Standard output passes the terminal's guard, and standard input is shared with a piped script.

class IO
  def each_line(chomp: false)
    return readlines(chomp: chomp).each unless block_given?

    while (line = gets)
      yield chomp ? line.chomp : line
    end
    self
  end
  alias each each_line

  def readlines(chomp: false)
    lines = []
    each_line(chomp: chomp) { |line| lines << line }
    lines
  end

  def self.readlines(path, chomp: false) = File.open(path) { |file| file.readlines(chomp: chomp) }
  def self.write(path, text, mode: 'w') = File.open(path, mode) { |file| file.write(text) }
end

class File
  def self.foreach(path, chomp: false, &block)
    block ? open(path) { |file| file.each_line(chomp: chomp, &block) && nil } : readlines(path, chomp: chomp).each
  end

  def self.basename(path, suffix = '')
    name = path.split('/').last || path
    name.delete_suffix(suffix == '.*' ? extname(name) : suffix)
  end

  def self.absolute_path(path, directory = '.') = expand_path(path, directory)
end

[STDOUT, STDERR].each do |stream|
  def stream.write(*texts)
    text = texts.join
    Hbsh.write(fileno, text)
    text.size
  end
end

def STDIN.gets = Hbsh.read_line
def STDIN.readline = gets || raise(EOFError, 'end of file reached')
def STDIN.read = readlines.join

module Kernel
  def puts(*values) = $stdout.puts(*values)
  def print(*values) = $stdout.print(*values) && nil
  def printf(*values) = $stdout.printf(*values)
  def warn(*values) = $stderr.puts(*values)

  def p(*values)
    values.each { |value| puts value.inspect }
    values.size > 1 ? values : values[0]
  end
  alias pp p
end
