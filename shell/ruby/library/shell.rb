# What the stock shell has beside its commands.

module Hbase
  class Error < RuntimeError
    attr_reader :kind
  end

  # bindings.c adds the commands that take a table.
  class Table
    attr_reader :name

    def initialize(cluster, name)
      @cluster = cluster
      @name = name
    end

    def help(topic = nil) = topic ? Hbsh::MAIN.help(topic) : Hbsh::MAIN.table_help
    def close = nil
    def to_s = "Hbase::Table - #{@name}"
    alias inspect to_s
  end
end

# Scripts include these, or name keys through them.
module Java; end
module HBaseConstants; end
module HBaseQuotasConstants; end

class Module
  def const_missing(name)
    return Object.const_get(name) if name.to_s != name.to_s.upcase && Hbsh.need_optional
    return Object.const_get(name) if %i[JSON CSV].include?(name) && Hbsh.need_optional

    Object.const_set(name, Hbsh.key_named(name.to_s))
  end
end

module Hbsh
  # Of IRB's settings, only echo has an effect.
  module Settings
    def self.echo=(echoes)
      $hbsh_is_silent = !echoes
    end

    def self.method_missing(*) = nil
  end

  def self.need_optional
    return false if @has_optional

    @has_optional = true
    load_optional
    true
  end

  # For `defined?`.
  def self.kind_of_name(name, receiver, locals)
    return 'local-variable' if locals.include?(name)

    'method' if receiver.respond_to?(name)
  end
end

Hbsh::MAIN = self

# A script may be older than hbsh's own commands, so its method of the same name wins.
def Object.method_added(name)
  Hbsh::OwnCommands.remove_method(name) if self == Object && Hbsh::OwnCommands.method_defined?(name)
end

def self.tools = help('tools')

module Kernel
  def debug? = puts("Debug mode is OFF\n\n")
  alias debug debug?

  def conf = Hbsh::Settings
  alias irb_context conf
end
