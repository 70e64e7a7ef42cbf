class Time
  MONTHS = %w[January February March April May June July August September October November December].freeze
  DAYS = %w[Sunday Monday Tuesday Wednesday Thursday Friday Saturday].freeze
  SHORTHANDS = { 'c' => '%a %b %e %T %Y', 'D' => '%m/%d/%y', 'x' => '%m/%d/%y', 'F' => '%Y-%m-%d', 'T' => '%H:%M:%S',
                 'X' => '%H:%M:%S', 'R' => '%H:%M', 'r' => '%I:%M:%S %p', 'v' => '%e-%^b-%Y' }.freeze

  # Takes the forms of ISO 8601, with or without their hyphens and colons.
  def self.parse(text)
    found = %r{(\d{4})[-/]?(\d\d?)[-/]?(\d\d?)
               (?:[T\ _-]?(\d\d):?(\d\d)(?::?(\d\d)(\.\d+)?)?)?
               \s*(?:(Z|UTC|GMT)|([-+])(\d\d):?(\d\d))?}x.search(text)
    raise ArgumentError, "no time information in #{text.inspect}" unless found

    fields = found[1, 6].map(&:to_i)
    return local(*fields) + found[7].to_f unless found[8] || found[9]

    gm(*fields) + found[7].to_f - "#{found[9]}1".to_i * (found[10].to_i * 3600 + found[11].to_i * 60)
  end

  # Takes the directives for numbers.
  def self.strptime(text, template)
    template = template.gsub(/%([FTR])/) { SHORTHANDS[$1] }
    letters = template.scan(/%(.)/).flatten
    digits = Hash.new('(\d\d?)').merge!('%Y' => '(\d{4})', '%s' => '(\d+)')
    pattern = Regexp.escape(template).gsub(/%[YmdHMSs]/, digits)
    found = /\A#{pattern}\z/.search(text) || raise(ArgumentError, "#{text.inspect} does not fit #{template}")
    fields = { 'Y' => now.year, 'm' => 1, 'd' => 1 }.merge(letters.zip(found.captures.map(&:to_i)).to_h)
    fields['s'] ? at(fields['s']) : local(*'YmdHMS'.chars.map { |letter| fields[letter].to_i })
  end

  def self.iso8601(text) = parse(text)
  def utc_offset = Time.gm(year, month, day, hour, min, sec).to_i - to_i
  def nsec = usec * 1000
  def to_time = self
  def to_date = Date.new(year, month, day)
  def iso8601(digits = 0) = strftime("%FT%T#{".%#{digits}N" if digits > 0}#{utc? ? 'Z' : '%:z'}")

  def strftime(template)
    Hbsh.replace(template, /%([-0^_:]*)(\d*)([a-zA-Z%])/.search_all(template)) do |found|
      flags, width, letter = found.captures
      next format('%06d000', usec)[0, width.empty? ? (letter == 'L' ? 3 : 9) : width.to_i] if 'LN'.include?(letter)

      value, usual_width, padding = strftime_field(letter, flags)
      padding = flags.include?('_') ? ' ' : flags.include?('0') ? '0' : padding || (usual_width ? '0' : ' ')
      width = width.empty? ? usual_width.to_i : width.to_i
      text = (value || found[0]).to_s.rjust(flags.include?('-') ? 0 : width, padding)
      flags.include?('^') ? text.upcase : text
    end
  end

  # Text, or a number with its width and perhaps its padding.
  def strftime_field(letter, flags)
    case letter
    when 'Y' then [year, 4]
    when 'C' then [year / 100, 2]
    when 'y' then [year % 100, 2]
    when 'm' then [month, 2]
    when 'B' then MONTHS[month - 1]
    when 'b', 'h' then MONTHS[month - 1][0, 3]
    when 'd', 'e' then [day, 2, letter == 'e' && ' ']
    when 'j' then [yday, 3]
    when 'H', 'k' then [hour, 2, letter == 'k' && ' ']
    when 'I', 'l' then [(hour + 11) % 12 + 1, 2, letter == 'l' && ' ']
    when 'p' then hour < 12 ? 'AM' : 'PM'
    when 'P' then hour < 12 ? 'am' : 'pm'
    when 'M' then [min, 2]
    when 'S' then [sec, 2]
    when 's' then to_i
    when 'Q' then to_i * 1000 + usec / 1000
    when 'A' then DAYS[wday]
    when 'a' then DAYS[wday][0, 3]
    when 'u' then (wday + 6) % 7 + 1
    when 'w' then wday
    when 'U' then [(yday + 6 - wday) / 7, 2]
    when 'W' then [(yday + 6 - (wday + 6) % 7) / 7, 2]
    when 'V', 'G'
      thursday = Time.gm(year, month, day) + (3 - (wday + 6) % 7) * 86_400
      letter == 'G' ? thursday.year : [(thursday.yday + 6) / 7, 2]
    when 'z'
      digits = (utc_offset.abs / 60).divmod(60).map { |part| format('%02d', part) }
      (utc_offset < 0 ? '-' : '+') + digits.join(flags.include?(':') ? ':' : '')
    when 'Z' then utc_offset == 0 ? 'UTC' : strftime('%:z')
    when 'n', 't', '%' then { 'n' => "\n", 't' => "\t", '%' => '%' }[letter]
    else SHORTHANDS[letter] && strftime(SHORTHANDS[letter])
    end
  end
end
