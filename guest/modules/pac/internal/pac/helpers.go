package pac

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"airlock/shared/abi"
)

// arguments are those of a helper, as text. One that is missing is empty.
type arguments []string

func (a arguments) at(i int) string {
	if 0 <= i && i < len(a) {
		return a[i]
	}
	return ""
}

// needText lists the helpers that throw for null in Chromium. The others take it for text that matches nothing.
var needText = []string{"isPlainHostName", "dnsDomainIs", "dnsDomainLevels", "convert_addr"}

// defineHelpers gives the script Netscape's functions, Microsoft's for IPv6, and the two that scripts borrow
// from Mozilla's implementation.
func (s *Script) defineHelpers() error {
	for name, helper := range map[string]func(arguments) any{
		"isPlainHostName":     func(a arguments) any { return isPlain(a.at(0)) },
		"dnsDomainIs":         func(a arguments) any { return strings.HasSuffix(a.at(0), a.at(1)) },
		"localHostOrDomainIs": func(a arguments) any { return strings.HasPrefix(a.at(1)+".", a.at(0)+".") },
		"dnsDomainLevels":     func(a arguments) any { return strings.Count(a.at(0), ".") },
		"shExpMatch":          func(a arguments) any { return s.shExpMatch(a.at(0), a.at(1)) },
		"isResolvable":        func(a arguments) any { return s.ipv4(a.at(0)).IsValid() },
		"dnsResolve":          func(a arguments) any { return textOr(s.ipv4(a.at(0)), nil) },
		"myIpAddress":         func(arguments) any { return textOr(s.ipv4(abi.ScriptNeedsMachine), "127.0.0.1") },
		"isInNet":             func(a arguments) any { return s.isInNet(a.at(0), a.at(1), a.at(2)) },
		"weekdayRange":        func(a arguments) any { return weekdayRange(s.clock(a)) },
		"dateRange":           func(a arguments) any { return dateRange(s.clock(a)) },
		"timeRange":           func(a arguments) any { return s.timeRange(s.clock(a)) },
		"alert":               func(arguments) any { return goja.Undefined() },

		"isResolvableEx":    func(a arguments) any { return len(s.resolve(a.at(0))) > 0 },
		"dnsResolveEx":      func(a arguments) any { return join(s.resolve(a.at(0))) },
		"myIpAddressEx":     func(arguments) any { return join(s.resolve(abi.ScriptNeedsMachine)) },
		"isInNetEx":         func(a arguments) any { return isInNetEx(a.at(0), a.at(1)) },
		"sortIpAddressList": func(a arguments) any { return sortAddresses(a.at(0)) },
		"getClientVersion":  func(arguments) any { return "1.0" },

		"isValidIpAddress": func(a arguments) any { return isDotted(a.at(0)) },
		"convert_addr":     func(a arguments) any { return int32(number(a.at(0))) },
	} {
		err := s.vm.Set(name, func(call goja.FunctionCall) goja.Value {
			texts := make(arguments, len(call.Arguments))
			for i, argument := range call.Arguments {
				if !goja.IsNull(argument) && !goja.IsUndefined(argument) { // such as a failed dnsResolve
					texts[i] = argument.String()
				} else if slices.Contains(needText, name) {
					panic(s.vm.NewTypeError("%s needs text", name)) // goja throws it in the script
				}
			}
			return s.vm.ToValue(helper(texts))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func isPlain(host string) bool { return !strings.Contains(host, ".") && !parse(host).IsValid() }

// shExpMatch does as browsers do, which make the pattern a regular expression and escape only its dots: scripts
// rely on "(*.a.com|a.com)". The plain patterns, of which a script may try thousands, need none compiled.
func (s *Script) shExpMatch(text, pattern string) bool {
	if !strings.ContainsAny(pattern, `\()[]{}|+^$`) {
		// At which path's * would stop.
		noSlash := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
		matched, _ := path.Match(noSlash(pattern), noSlash(text))
		return matched
	}
	source := "^" + strings.NewReplacer(".", `\.`, "*", ".*", "?", ".").Replace(pattern) + "$"
	expression, err := s.vm.New(s.vm.Get("RegExp"), s.vm.ToValue(source))
	if err != nil {
		panic(err) // goja throws it in the script
	}
	test, _ := goja.AssertFunction(expression.Get("test"))
	matched, err := test(expression, s.vm.ToValue(text))
	if err != nil {
		panic(err)
	}
	return matched.ToBoolean()
}

// resolve stops the turn if the host has yet to answer for name. The script cannot catch that.
func (s *Script) resolve(name string) []netip.Addr {
	if literal := parse(name); literal.IsValid() {
		return []netip.Addr{literal}
	}
	answers, known := s.request.Answers[name]
	if !known && name != "" {
		s.reply.Needs = cmp.Or(s.reply.Needs, name)
		s.vm.Interrupt(nil)
	}
	var addresses []netip.Addr
	for _, answer := range answers {
		addresses = append(addresses, parse(answer))
	}
	return addresses
}

func (s *Script) ipv4(name string) netip.Addr {
	for _, address := range s.resolve(name) {
		if address.Is4() {
			return address
		}
	}
	return netip.Addr{}
}

func (s *Script) isInNet(host, network, mask string) bool {
	if !isDotted(network) || !isDotted(mask) {
		return false
	}
	if !isDotted(host) {
		host = s.ipv4(host).String()
	}
	return isDotted(host) && (number(host)^number(network))&number(mask) == 0
}

// isInNetEx takes one address, and neither a name nor a list.
func isInNetEx(address, cidr string) bool {
	prefix, err := netip.ParsePrefix(cidr)
	a := parse(address)
	return err == nil && a.IsValid() && (prefix.Contains(a.Unmap()) || prefix.Contains(netip.AddrFrom16(a.As16())))
}

// sortAddresses puts IPv6 first. A list with something else in it gives false.
func sortAddresses(list string) any {
	var addresses []netip.Addr
	for text := range strings.SplitSeq(list, ";") {
		address := parse(strings.TrimSpace(text))
		if !address.IsValid() {
			return false
		}
		addresses = append(addresses, address)
	}
	slices.SortFunc(addresses, func(a, b netip.Addr) int { return cmp.Or(b.BitLen()-a.BitLen(), a.Compare(b)) })
	return join(addresses)
}

// parse gives the invalid address for what is none.
func parse(text string) netip.Addr {
	address, _ := netip.ParseAddr(text)
	return address
}

// isDotted holds for four numbers up to 255. They are decimal even with the leading zeros that line up a column.
func isDotted(text string) bool {
	parts := strings.Split(text, ".")
	return len(parts) == 4 && !slices.ContainsFunc(parts, func(part string) bool {
		_, err := strconv.ParseUint(part, 10, 8)
		return err != nil || len(part) > 3
	})
}

func number(address string) (n uint32) {
	parts := arguments(strings.Split(address, "."))
	for i := range 4 {
		part, _ := strconv.Atoi(parts.at(i))
		n = n<<8 | uint32(part&0xff)
	}
	return n
}

func textOr(address netip.Addr, otherwise any) any {
	if address.IsValid() {
		return address.String()
	}
	return otherwise
}

func join(addresses []netip.Addr) string {
	texts := make([]string, len(addresses))
	for i, address := range addresses {
		texts[i] = address.String()
	}
	return strings.Join(texts, ";")
}
