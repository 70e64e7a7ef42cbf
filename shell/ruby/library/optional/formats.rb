# JSON, CSV, Base64 and digests.

module JSON
  class ParserError < StandardError; end

  def self.parse(text)
    Hbsh.parse_json(text)
  rescue ArgumentError => e
    raise ParserError, e.message
  end

  def self.generate(value)
    case value
    when Hash then "{#{value.map { |key, member| "#{generate(key.to_s)}:#{generate(member)}" }.join(',')}}"
    when Array then "[#{value.map { |item| generate(item) }.join(',')}]"
    when nil then 'null'
    when Numeric, true, false then value.to_s
    else %("#{value.to_s.gsub(/["\\\x00-\x1f]/) { |char| escape(char) }}")
    end
  end

  def self.escape(char) = "\a\v\e".include?(char) ? format('\u%04x', char.ord) : char.inspect[1..-2]
  def self.dump(value) = generate(value)
end

class Object
  def to_json = JSON.generate(self)
end

module CSV
  class MalformedCSVError < RuntimeError; end

  # With headers, each row is a Hash.
  def self.parse(text, col_sep: ',', headers: false, &block)
    separator = Regexp.escape(col_sep)
    field = /\G(?:"((?:[^"]++|"")*+)"|([^"\r\n#{separator}]*))(#{separator}|\r?\n|\z)/
    rows = [[]]
    at = text.start_with?("\xEF\xBB\xBF") ? 3 : 0
    while at < text.size || rows.last.size > 0
      found = field.search(text, at) || raise(MalformedCSVError, "Illegal quoting in line #{rows.size}.")
      rows.last << (found[1] ? found[1].gsub('""', '"') : (found[2] unless found[2].empty?))
      rows << [] unless found[3] == col_sep
      at = found.end(0)
    end
    rows = rows[0..-2].map { |row| row == [nil] ? [] : row }
    rows = rows.drop(1).map { |row| rows[0].zip(row).to_h } if headers
    block ? rows.each(&block) : rows
  end

  def self.read(path, **options) = parse(File.read(path), **options)
  def self.foreach(path, **options, &block) = read(path, **options).each(&block)
end

module Base64
  def self.encode64(bytes) = [bytes].pack('m')
  def self.strict_encode64(bytes) = [bytes].pack('m0')
  def self.decode64(text) = text.unpack1('m')
  def self.strict_decode64(text) = decode64(text)
end

module Digest
  Algorithm = Struct.new(:bytes) do
    def hexdigest(data) = Hbsh.hex_digest(bytes, data)
    def digest(data) = [hexdigest(data)].pack('H*')
  end
  MD5, SHA1, SHA256, SHA512 = [16, 20, 32, 64].map { |bytes| Algorithm.new(bytes) }
end
