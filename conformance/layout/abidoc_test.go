package layout_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"airlock/conformance/testkit"
	"airlock/shared/abi"
)

// inspect visits the syntax of the files under shared/ that match a pattern, tests aside.
func inspect(t *testing.T, pattern string, visit func(ast.Node)) {
	files, err := filepath.Glob(filepath.Join(testkit.Root(t), "shared", pattern))
	if len(files) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(parsed) {
			visit(node)
		}
	}
}

// declaredFields has "Message.field" for each msgpack field, with "?" after one that is left out when zero.
func declaredFields(t *testing.T) map[string]bool {
	fields := map[string]bool{}
	var message string
	inspect(t, "*/*.go", func(node ast.Node) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			message = spec.Name.Name
		}
		if field, ok := node.(*ast.Field); ok && field.Tag != nil {
			if tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("msgpack"); tag != "" {
				fields[message+"."+strings.Replace(tag, ",omitempty", "?", 1)] = true
			}
		}
	})
	return fields
}

// documentedFields reads the same from the tables whose first column is Message.
func documentedFields(page string) map[string]bool {
	fields := map[string]bool{}
	for _, table := range strings.Split(page, "| Message | Field |")[1:] {
		table, _, _ = strings.Cut(table, "\n\n")
		var message string
		for _, row := range strings.Split(strings.TrimRight(table, "\n"), "\n")[2:] {
			cells := strings.Split(row, "|")
			if name := strings.TrimSpace(cells[1]); name != "" {
				message = name
			}
			for field := range strings.SplitSeq(cells[2], ",") {
				fields[message+"."+strings.Trim(field, " `")] = true
			}
		}
	}
	return fields
}

// abiPage joins docs/abi.md and the pages that continue it.
func abiPage(t *testing.T) string {
	page := string(read(t, testkit.Root(t), "docs/abi.md"))
	more, _ := filepath.Glob(filepath.Join(testkit.Root(t), "docs", "abi-*.md"))
	for _, path := range more {
		page += "\n" + string(read(t, "", path))
	}
	return strings.ReplaceAll(page, "\r\n", "\n")
}

func TestTheABIPageHasExactlyTheFieldsOfTheMessages(t *testing.T) {
	declared, documented := declaredFields(t), documentedFields(abiPage(t))
	if !declared["Output.abi"] {
		t.Fatalf("the messages were not found: %v", declared)
	}
	for _, field := range slices.Sorted(maps.Keys(declared)) {
		if !documented[field] {
			t.Errorf("docs/abi*.md lacks %s", field)
		}
		delete(documented, field)
	}
	for field := range documented {
		t.Errorf("docs/abi*.md has %s, which no message has", field)
	}
}

func TestTheABIPageNamesEveryExportCommandAndCode(t *testing.T) {
	var names []string
	for _, pattern := range []string{"abi/*.go", "fault/*.go"} {
		inspect(t, pattern, func(node ast.Node) {
			if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].IsExported() && len(spec.Values) == 1 {
				if value, ok := spec.Values[0].(*ast.BasicLit); ok && value.Kind == token.STRING {
					names = append(names, strings.Trim(value.Value, `"`))
				}
			}
		})
	}
	page := abiPage(t)
	for _, name := range names {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/abi*.md does not name %s", name)
		}
	}
	if title, _, _ := strings.Cut(page, "\n"); !strings.HasSuffix(title, "version "+strconv.Itoa(abi.Version)) {
		t.Errorf("the title is %q, and the version is %d", title, abi.Version)
	}
}
