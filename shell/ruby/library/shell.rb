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
    Hbsh.load_optional ? Object.const_get(name) : Object.const_set(name, Hbsh.key_named(name.to_s))
  end
end

module Hbsh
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
