# The process, and loading other files.

class Interrupt < Exception; end
class LoadError < ScriptError; end

class SystemExit < Exception
  attr_accessor :status

  def success? = status == 0
end

class Exception
  def full_message = "#{message} (#{self.class})"
end

module Process
  def self.pid = Hbsh.process_id

  class Status
    attr_reader :pid, :to_i

    def initialize(pid, status)
      @pid = pid
      @to_i = status
    end

    def exitstatus = (to_i & 127 == 0 ? to_i >> 8 : nil)
    def success? = exitstatus == 0
    def ==(other) = to_i == other.to_i
    def to_s = "exit #{exitstatus}"
  end
end

ENV = Hbsh.environment

def ENV.[]=(name, value)
  Hbsh.set_variable(name, value)
  value ? store(name, value) : delete(name)
end

$LOAD_PATH = $: = []

module Hbsh
  # What `require` finds built in, or in optional/.
  FEATURES = %w[base64 benchmark csv date digest digest/md5 digest/sha1 digest/sha2 fileutils hbase hbase_constants
                java json pp rubygems securerandom set shell time].freeze

  def self.find_script(name, directories)
    paths = [name, "#{name}.rb"].flat_map { |file| directories.map { |directory| File.expand_path(file, directory) } }
    paths.find { |path| File.file?(path) } || raise(LoadError, "no such file to load -- #{name}")
  end

  def self.script_directory = File.dirname((@loading || []).last || $0)

  def self.load_script(path)
    load_optional
    (@loading ||= []) << path
    raise LoadError, "files load each other more than 50 deep, at #{path}" if @loading.size > 50

    load_file(path)
    true
  ensure
    @loading.pop
  end

  def self.require_script(path)
    return false if (@required ||= []).include?(path)

    @required << path
    load_script(path)
  end
end

module Kernel
  def exit(status = 0)
    stop = SystemExit.new('exit')
    stop.status = { true => 0, false => 1 }.fetch(status, status)
    raise stop
  end
  alias quit exit

  def exit!(status = 1) = exit(status)

  def abort(message = nil)
    warn(message) if message
    exit(1)
  end

  def sleep(seconds)
    Hbsh.sleep_for(seconds)
    seconds.round
  end

  def system(*words)
    line = words.size == 1 ? words[0] : words.map { |word| "'#{word.split("'", -1).join("'\\''")}'" }.join(' ')
    $? = Process::Status.new(nil, Hbsh.run_program(line))
    $?.exitstatus == 127 ? nil : $?.success?
  end

  def load(name) = Hbsh.load_script(Hbsh.find_script(name, ['.', *$:]))
  alias source load

  def require(name)
    return Hbsh.require_script(Hbsh.find_script(name, ['.', *$:])) unless Hbsh::FEATURES.include?(name)

    true
  end

  def require_relative(name) = Hbsh.require_script(Hbsh.find_script(name, [Hbsh.script_directory]))
  def __dir__ = File.expand_path(Hbsh.script_directory)

  # Names never get here: see dialect.c.
  def defined?(_value) = 'expression'
  def public_send(name, *args, &block) = __send__(name, *args, &block)

  def debug? = puts("Debug mode is OFF\n\n")
  alias debug debug?

  def conf = IRB
  alias irb_context conf
end
