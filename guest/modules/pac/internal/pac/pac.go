// Package pac runs a proxy auto-config script, with the helper functions that browsers give it. It looks nothing up:
// a turn that needs a name's addresses stops and says so, and the host asks it again with the answer.
package pac

import (
	"bytes"
	"errors"
	"regexp"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

const maxCallDepth = 2000

var usesLastMatch = regexp.MustCompile(`RegExp\s*[^\s(]`)

// Script is a proxy script and its variables. Call [Script.Load] first.
type Script struct {
	vm   *goja.Runtime
	find goja.Callable

	// These belong to the turn that is running.
	request abi.ScriptRequest
	reply   abi.ScriptReply
}

// Load runs the script's top level afresh.
func (s *Script) Load(request abi.ScriptRequest, source []byte) (*abi.ScriptReply, error) {
	// Comments in a legacy charset become replacement characters, which do no harm there.
	source, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), source)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(source), []byte("<")) {
		return nil, failure("it is a web page, such as a network's sign-in page, and not a script")
	}
	tree, err := parser.ParseFile(nil, "script", source, 0, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, failure("it is not valid JavaScript: %.200q", err)
	}
	hoistBlockFunctions(tree)
	program, err := goja.CompileAST(tree, false)
	if err != nil {
		return nil, failure("it is not valid JavaScript: %.200q", err)
	}
	s.vm = goja.New()
	s.vm.SetMaxCallStackSize(maxCallDepth)
	s.vm.SetTimeSource(s.now)
	if err := s.defineHelpers(); err != nil {
		return nil, err
	}
	if usesLastMatch.Match(source) { // it slows every regular expression
		if err := s.defineLastMatch(); err != nil {
			return nil, err
		}
	}
	return s.turn(request, func() error {
		if _, err := s.vm.RunProgram(program); err != nil {
			return err
		}
		return s.findEntry()
	})
}

func (s *Script) findEntry() error {
	for _, name := range []string{"FindProxyForURL", "FindProxyForURLEx"} {
		if find, ok := goja.AssertFunction(s.vm.Get(name)); ok {
			s.find = find
			return nil
		}
	}
	return failure("it defines no function FindProxyForURL")
}

// Choose calls FindProxyForURL.
func (s *Script) Choose(request abi.ScriptRequest) (*abi.ScriptReply, error) {
	return s.turn(request, func() error {
		result, err := s.find(goja.Undefined(), s.vm.ToValue(request.URL), s.vm.ToValue(request.Host))
		if err != nil {
			return err
		}
		if !goja.IsString(result) {
			return failure("FindProxyForURL returned no string for %s", request.Host)
		}
		s.reply.Choice = result.String()
		return nil
	})
}

func (s *Script) turn(request abi.ScriptRequest, run func() error) (*abi.ScriptReply, error) {
	s.request, s.reply = request, abi.ScriptReply{}
	s.vm.ClearInterrupt()
	err := run()
	if s.reply.Needs != "" {
		return &abi.ScriptReply{Needs: s.reply.Needs}, nil
	}
	if _, isDeep := errors.AsType[*goja.StackOverflowError](err); isDeep {
		return nil, failure("its calls nest more than %d deep", maxCallDepth)
	}
	if thrown, ok := errors.AsType[*goja.Exception](err); ok {
		return nil, failure("it threw %.200q", thrown)
	}
	if err != nil {
		return nil, err
	}
	return new(s.reply), nil
}

func (s *Script) now() time.Time {
	s.reply.Timed = true
	return time.UnixMilli(s.request.UnixMs).In(time.FixedZone("", s.request.ZoneSeconds))
}

func failure(format string, args ...any) error {
	return fault.New(fault.ProxyFailed, "proxy-script", format, args...)
}
