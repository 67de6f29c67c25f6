package server

import (
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"porthole"
)

type object = map[string]any

// describe answers with the OpenAPI document, made from the schemas and types that the calls use.
func describe(endpoints []endpoint) handler {
	return func(x *exchange) error {
		paths, schemas := map[string]object{}, object{}
		var problem error
		reply := func(description string, t reflect.Type) object {
			name := strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
			schema, err := jsonschema.ForType(t, nil)
			if schemas[name] = schema; err != nil {
				problem = err
			}
			allowMore(schema)
			return object{"description": description, "content": jsonOf(object{"$ref": "#/components/schemas/" + name})}
		}
		for _, e := range endpoints {
			method, path, _ := strings.Cut(e.pattern, " ")
			operation := object{"operationId": e.name, "description": e.summary, "responses": object{
				strconv.Itoa(e.status): reply("The result.", e.reply),
				"default":              reply("What happened, and what to try. 429 and 503 come with Retry-After.", reflect.TypeFor[failure]()),
			}}
			if e.request != nil {
				operation["requestBody"] = object{"required": true, "content": jsonOf(e.request)}
			}
			if strings.HasSuffix(path, "{id}") {
				operation["parameters"] = []object{{"name": "id", "in": "path", "required": true, "schema": object{"type": "string"}}}
			}
			if paths[path] == nil {
				paths[path] = object{}
			}
			paths[path][strings.ToLower(method)] = operation
		}
		if problem != nil {
			return problem
		}
		return x.reply(http.StatusOK, object{
			"openapi": "3.1.0", "paths": paths, "security": []object{{"key": []string{}}, {}},
			"info":       object{"title": "Porthole", "version": porthole.Version, "description": "A web browser for language models. Give a model each reply's text."},
			"components": object{"schemas": schemas, "securitySchemes": object{"key": object{"type": "http", "scheme": "bearer"}}},
		})
	}
}

func jsonOf(schema any) object { return object{"application/json": object{"schema": schema}} }

// allowMore lets a later release add fields to a reply without breaking a generated client.
func allowMore(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	s.AdditionalProperties = nil
	allowMore(s.Items)
	for _, field := range s.Properties {
		allowMore(field)
	}
}
