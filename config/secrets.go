package config

import (
	"errors"
	"strings"
)

// fileSuffix is added to a secret's name, as in DATABASE_URL_FILE, for the variable that names a file with the secret in it.
const fileSuffix = "_FILE"

// isSet reports whether the variable is given, by itself or by a file.
func isSet(env map[string]string, name string) bool {
	return given(env[name]) || given(env[name+fileSuffix])
}

// secretOf returns the variable's value, or the content of the file that NAME_FILE names. The caller puts the name before the error.
// The error does not quote the path, which may be the secret itself in the wrong variable.
func secretOf(env map[string]string, name string) (string, error) {
	byFile := name + fileSuffix
	if !given(env[byFile]) {
		return env[name], nil
	}
	if given(env[name]) {
		return "", errors.New("is set, and so is " + byFile + "; unset one of them")
	}
	text, err := readNamed(strings.Trim(env[byFile], `"'`))
	value := trim(string(text))
	// An empty file is a secret that failed to arrive. To take it for none would turn off what it guards.
	if err == nil && !given(value) {
		err = errors.New("names a file that is empty")
	}
	if err != nil {
		return "", errors.New("comes from " + byFile + ", which " + err.Error())
	}
	return value, nil
}

func (s setting) loadFrom(env map[string]string) error {
	if !s.secret {
		return s.load(env[s.name])
	}
	value, err := secretOf(env, s.name)
	if err != nil {
		return err
	}
	return s.load(value)
}
