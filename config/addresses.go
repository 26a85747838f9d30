package config

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
)

var postgresPattern = regexp.MustCompile(`^(postgres(ql)?://|\w+\s*=)`)

// postgresURL does not pass on the driver's error, which can quote the password.
func postgresURL(value string) (string, error) {
	_, err := pgxpool.ParseConfig(value)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("names a certificate, key or service file that cannot be read: %w", file.Err)
	}
	if err != nil || !postgresPattern.MatchString(value) {
		return "", errors.New("must be like postgres://user:password@host:5432/shop?sslmode=require, with any @ : / # ? % in the password percent-encoded")
	}
	return value, nil
}

func listenAddress(value string) (string, error) {
	host, port, err := net.SplitHostPort(value)
	if err != nil || !isPort(port) || strings.ContainsAny(host, "/ ") {
		return "", errors.New("must be host:port, such as 127.0.0.1:8080, or :8080 for every interface")
	}
	return value, nil
}

func isPort(port string) bool {
	_, err := strconv.ParseUint(port, 10, 16)
	return err == nil
}

func httpURL(value string) (string, error) {
	u, err := url.Parse(value)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" ||
		u.Port() != "" && !isPort(u.Port()) || strings.Contains(value, " ") {
		return "", errors.New("must be a URL that starts with https:// or http:// and names a host")
	}
	return u.String(), nil
}

// baseURL is a URL to which paths are added.
func baseURL(value string) (string, error) {
	value, err := httpURL(value)
	if err == nil && strings.ContainsAny(value, "?#@") {
		return "", errors.New("must have no user, query or fragment, such as https://sms.example.com")
	}
	return strings.TrimRight(value, "/"), err
}
