package release_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// compare returns the lines that the release had and this build lacks, and the reverse.
func (r release) compare(t *testing.T, name string, current []string) (lost, gained []string) {
	t.Helper()
	slices.Sort(current)
	if *recording != "" {
		r.record(t, name, strings.Join(current, "\n")+"\n")
	}
	released := strings.Split(strings.TrimSpace(r.fixture(t, name)), "\n")
	only := func(these, those []string) []string {
		return slices.DeleteFunc(slices.Clone(these), func(line string) bool { return slices.Contains(those, line) })
	}
	return only(released, current), only(current, released)
}

type schema struct {
	Type       any
	Enum       []string
	Required   []string
	Properties map[string]schema
	Items      *schema
}

// accepted lists each thing that a caller may give. A schema that names no type takes them all.
func (s schema) accepted(place string) []string {
	kinds := strings.Fields(strings.Trim(fmt.Sprint(s.Type), "[]"))
	if s.Type == nil {
		kinds = []string{"array", "boolean", "integer", "object", "string"}
	}
	var lines []string
	for _, kind := range kinds {
		lines = append(lines, place+" takes "+kind)
	}
	for _, value := range s.Enum {
		lines = append(lines, place+" may be "+value)
	}
	for name, property := range s.Properties {
		lines = append(lines, property.accepted(place+"."+name)...)
	}
	for _, name := range s.Required {
		lines = append(lines, place+" needs "+name)
	}
	if s.Items != nil {
		lines = append(lines, s.Items.accepted(place+"[]")...)
	}
	return lines
}

func TestToolsAndTheirArgumentsRemain(t *testing.T) {
	t.Parallel()
	listed, err := lab.NewHome(t, nil).Serve(t, nil).ListTools(t.Context(), nil)
	lab.Check(t, err)
	var current []string
	for _, tool := range listed.Tools {
		var arguments schema
		lab.Check(t, json.Unmarshal([]byte(rig.JSON(t, tool.InputSchema)), &arguments))
		current = append(current, arguments.accepted(tool.Name)...)
	}
	eachRelease(t, func(t *testing.T, r release) {
		lost, gained := r.compare(t, "tools.txt", current)
		for _, line := range lost {
			if !strings.Contains(line, " needs ") {
				t.Errorf("no longer true: %s", line)
			}
		}
		for _, line := range gained {
			if place, _, isNeed := strings.Cut(line, " needs "); isNeed && !slices.Contains(gained, place+" takes object") {
				t.Errorf("the release did not ask for this: %s", line)
			}
		}
	})
}

var (
	subcommandLine = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*) `)
	flagLine       = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+)( \S)?`)
)

// usages walks the help pages, and lists each command and flag.
func usages(t *testing.T, home *lab.Home, command ...string) []string {
	help := home.Run(t, append(slices.Clone(command), "--help")...).Want(t, 0).Stdout
	name := strings.Join(append([]string{"airlock"}, command...), " ")
	lines := []string{name}
	_, flags, _ := strings.Cut(help, "\nFlags:\n")
	for _, match := range flagLine.FindAllStringSubmatch(flags, -1) {
		value := ""
		if match[3] != "" {
			value = " VALUE"
		}
		lines = append(lines, name+" "+match[2]+value)
		if match[1] != "" {
			lines = append(lines, name+" "+match[1]+value)
		}
	}
	_, subcommands, _ := strings.Cut(help, "\nAvailable Commands:\n")
	subcommands, _, _ = strings.Cut(subcommands, "\n\n")
	for _, match := range subcommandLine.FindAllStringSubmatch(subcommands, -1) {
		lines = append(lines, usages(t, home, append(slices.Clone(command), match[1])...)...)
	}
	return lines
}

func TestCommandsAndTheirFlagsRemain(t *testing.T) {
	t.Parallel()
	current := usages(t, lab.NewHome(t, nil))
	eachRelease(t, func(t *testing.T, r release) {
		lost, _ := r.compare(t, "commands.txt", current)
		for _, line := range lost {
			t.Errorf("gone: %s", line)
		}
	})
}

func TestTheGuestGainsNoImportAndLosesNoExport(t *testing.T) {
	t.Parallel()
	var module struct {
		Imports map[string][]string
		Exports []string
	}
	lab.NewHome(t, nil).Run(t, "capabilities", "--json").Decode(t, &module)
	var imports []string
	for namespace, names := range module.Imports {
		for _, name := range names {
			imports = append(imports, namespace+" "+name)
		}
	}
	eachRelease(t, func(t *testing.T, r release) {
		if _, gained := r.compare(t, "imports.txt", imports); len(gained) > 0 || len(imports) == 0 {
			t.Errorf("of %d imports, a host written for the release lacks %q", len(imports), gained)
		}
		if lost, _ := r.compare(t, "exports.txt", module.Exports); len(lost) > 0 {
			t.Errorf("a host written for the release misses the exports %q", lost)
		}
	})
}
