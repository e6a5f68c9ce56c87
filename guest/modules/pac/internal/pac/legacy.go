package pac

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
)

// This file adds two old parts of JavaScript that browsers keep and goja lacks.

// defineLastMatch gives the script RegExp.$1 and its kin. Every method that matches goes through a replaced exec.
func (s *Script) defineLastMatch() error {
	constructor := s.vm.Get("RegExp").ToObject(s.vm)
	prototype := constructor.Get("prototype").ToObject(s.vm)
	exec, _ := goja.AssertFunction(prototype.Get("exec"))
	last := s.vm.NewArray()
	member := func(name string) string {
		if value := last.Get(name); value != nil && !goja.IsUndefined(value) {
			return value.String()
		}
		return ""
	}
	around := func() (before, after string) { // a URL is ASCII, so its index counts bytes
		input := member("input")
		index, _ := strconv.Atoi(member("index"))
		return input[:min(index, len(input))], input[min(index+len(member("0")), len(input)):]
	}
	getters := map[[2]string]func() string{
		{"input", "$_"}:        func() string { return member("input") },
		{"lastMatch", "$&"}:    func() string { return member("0") },
		{"leftContext", "$`"}:  func() string { before, _ := around(); return before },
		{"rightContext", "$'"}: func() string { _, after := around(); return after },
		{"lastParen", "$+"}: func() string {
			return member(strconv.FormatInt(max(1, last.Get("length").ToInteger()-1), 10))
		},
	}
	for _, digit := range "123456789" {
		getters[[2]string{"$" + string(digit)}] = func() string { return member(string(digit)) }
	}
	for names, get := range getters {
		for _, name := range slices.DeleteFunc(names[:], func(name string) bool { return name == "" }) {
			err := constructor.DefineAccessorProperty(name, s.vm.ToValue(get), nil, goja.FLAG_TRUE, goja.FLAG_FALSE)
			if err != nil {
				return err
			}
		}
	}
	return prototype.Set("exec", func(call goja.FunctionCall) goja.Value {
		match, err := exec(call.This, call.Arguments...)
		if err != nil {
			panic(err) // goja throws it in the script
		}
		if found, ok := match.(*goja.Object); ok {
			last = found
		}
		return match
	})
}

// scope is a function or the whole script.
type scope struct {
	variables *[]*ast.VariableDeclaration
	// lexical holds the names that let, const and the parameters have taken so far.
	lexical map[string]bool
}

// hoistBlockFunctions makes a function that is declared in a block a variable of the function around it, set when the
// block is entered. Browsers do much the same outside strict mode (ECMAScript, B.3.2).
func hoistBlockFunctions(program *ast.Program) {
	top := &scope{variables: &program.DeclarationList, lexical: map[string]bool{}}
	top.enter(program.Body)
}

func (s *scope) enter(body []ast.Statement) {
	if len(body) > 0 {
		if first, ok := body[0].(*ast.ExpressionStatement); ok {
			if directive, ok := first.Expression.(*ast.StringLiteral); ok && directive.Value == "use strict" {
				return
			}
		}
	}
	s.reserveLexical(body)
	s.walk(reflect.ValueOf(body))
}

func (s *scope) enterFunction(variables *[]*ast.VariableDeclaration, parameters *ast.ParameterList, body ast.Node) {
	inner := &scope{variables: variables, lexical: map[string]bool{}}
	inner.reserve(parameters.List)
	if block, ok := body.(*ast.BlockStatement); ok {
		inner.enter(block.List)
	} else {
		inner.walk(reflect.ValueOf(body))
	}
}

func (s *scope) reserveLexical(statements []ast.Statement) {
	for _, statement := range statements {
		if declaration, ok := statement.(*ast.LexicalDeclaration); ok {
			s.reserve(declaration.List)
		}
	}
}

func (s *scope) reserve(bindings []*ast.Binding) {
	for _, binding := range bindings {
		if name, ok := binding.Target.(*ast.Identifier); ok {
			s.lexical[name.Name.String()] = true
		}
	}
}

// walk visits all below a node, for which goja has no function.
func (s *scope) walk(value reflect.Value) {
	switch value.Kind() {
	case reflect.Interface:
		s.walk(value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			s.walk(value.Index(i))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			s.walk(value.Field(i))
		}
	case reflect.Pointer:
		if !value.IsNil() && value.CanInterface() && s.visit(value.Interface()) {
			s.walk(value.Elem())
		}
	default:
	}
}

// visit reports whether what is below node is still to be walked.
func (s *scope) visit(node any) bool {
	switch node := node.(type) {
	case *ast.FunctionLiteral:
		s.enterFunction(&node.DeclarationList, node.ParameterList, node.Body)
		return false
	case *ast.ArrowFunctionLiteral:
		s.enterFunction(&node.DeclarationList, node.ParameterList, node.Body)
		return false
	case *ast.ClassLiteral, *ast.StringLiteral: // a class is strict, and a long script is mostly strings
		return false
	case *ast.BlockStatement:
		node.List = s.hoist(node.List)
	case *ast.CaseStatement:
		node.Consequent = s.hoist(node.Consequent)
	case *ast.IfStatement:
		for _, branch := range []*ast.Statement{&node.Consequent, &node.Alternate} {
			*branch = s.hoist([]ast.Statement{*branch})[0]
		}
	}
	return true
}

func (s *scope) hoist(block []ast.Statement) []ast.Statement {
	s.reserveLexical(block)
	var assignments, rest []ast.Statement
	for _, statement := range block {
		declaration, ok := statement.(*ast.FunctionDeclaration)
		if !ok || s.lexical[declaration.Function.Name.Name.String()] {
			rest = append(rest, statement)
			continue
		}
		function := declaration.Function
		binding := []*ast.Binding{{Target: function.Name, Initializer: function}}
		function.Name = nil // or the name would be a constant inside it
		*s.variables = append(*s.variables, &ast.VariableDeclaration{Var: function.Function, List: binding})
		assignments = append(assignments, &ast.VariableStatement{Var: function.Function, List: binding})
	}
	return append(assignments, rest...)
}
