package rsbank

import (
	"errors"
	"io"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// explainJSON words an error of the JSON library, and gives its byte offset.
// The library's own text won't do: it names Go types, and varies from run to
// run on purpose, whereas a corpus stores our messages.
func explainJSON(err error) (problem string, offset int64) {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		switch {
		case errors.Is(e, jsontext.ErrDuplicateName):
			return "the key " + place(e.JSONPointer) + " is given twice", e.ByteOffset
		case errors.Is(e, io.ErrUnexpectedEOF):
			return "the JSON ends too early", e.ByteOffset
		}
		return "the text is not valid JSON in UTF-8", e.ByteOffset
	}
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(e, json.ErrUnknownName) {
			return "the key " + place(e.JSONPointer) + " is unknown", e.ByteOffset
		}
		return place(e.JSONPointer) + " must be " + expected(e.GoType), e.ByteOffset
	}
	return err.Error(), 0
}

func place(p jsontext.Pointer) string {
	if p == "" {
		return "the top level"
	}
	return quote(string(p))
}

func expected(t reflect.Type) string {
	if t == reflect.TypeFor[Digest]() {
		return "64 hexadecimal digits"
	}
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Int32:
		return "a 32-bit integer, with no quotes, point or exponent"
	case reflect.Uint32:
		return "an unsigned 32-bit integer, with no quotes, point or exponent"
	case reflect.Uint64:
		return "an unsigned 64-bit integer, with no quotes, point or exponent"
	case reflect.Float64:
		return "a finite number, with no quotes"
	case reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}
