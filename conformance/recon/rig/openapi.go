package rig

import (
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"airlock/conformance/lab"
)

// OpenAPI ends the test unless a validator accepts the document.
func OpenAPI(t testing.TB, text string) *openapi3.T {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData([]byte(text))
	lab.Check(t, err)
	lab.Check(t, document.Validate(t.Context()))
	return document
}
