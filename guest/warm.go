//go:build wasip1

package main

import (
	"reflect"

	"airlock/guest/internal/fetch"
	"airlock/guest/internal/site"
	"airlock/shared/abi"
)

// warm builds the tables and reflection caches that a call needs, before it arrives.
func warm() {
	for _, message := range []any{
		abi.FetchInput{}, abi.SiteInput{}, abi.Output{}, abi.ResolveRequest{}, abi.GetRequest{},
		abi.ReadRequest{}, abi.Command{},
		abi.Reply[abi.Resolved]{}, abi.Reply[abi.Response]{}, abi.Reply[abi.Body]{}, abi.Answer{},
	} {
		buildCodecs(reflect.TypeOf(message))
	}
	roundTrip(&abi.Reply[abi.Result]{OK: &abi.Result{}}) // what a page needs of it can wait
	_, _ = fetch.Rehearse()                              // only the side effects are wanted
	_, _ = site.Rehearse()
}

// buildCodecs reaches every struct in a message, since one that is left empty would get no codec.
func buildCodecs(t reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		buildCodecs(t.Elem())
	case reflect.Struct:
		roundTrip(reflect.New(t).Interface())
		for field := range t.Fields() {
			buildCodecs(field.Type)
		}
	default:
	}
}

func roundTrip(message any) { _ = abi.DecodeTrusted(abi.Encode(message), message) } // only the side effect is wanted
