package config_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/config"
)

func loadSignOn(t *testing.T, file string, more ...string) (config.Config, error) {
	return load(withFile(t, file, append([]string{
		"SENDONCE_OIDC_ISSUER=https://login.example.com/", "SENDONCE_OIDC_CLIENT_ID=a", "SENDONCE_OIDC_CLIENT_SECRET=b", "SENDONCE_PUBLIC_URL=https://sms.example.com",
	}, more...)...)...)
}

func TestSignOnTellsGroupsFromAddresses(t *testing.T) {
	t.Parallel()
	c, err := loadSignOn(t, `sign_on:
  admin: ["cn=On Call,dc=acme", ana@acme.example, "group:ops@acme.example"]
  support: Desk, night
  console_url: https://console.example.com/`)
	require.NoError(t, err)
	require.Equal(t, config.SignOn{
		Issuer: "https://login.example.com/", ClientID: "a", ClientSecret: "b", ConsoleURL: "https://console.example.com",
		Admin: []string{"group:cn=On Call,dc=acme", "email:ana@acme.example", "group:ops@acme.example"}, Support: []string{"group:Desk", "group:night"},
	}, c.SignOn)
}

func TestSignOnThatCouldNotWorkIsRefused(t *testing.T) {
	t.Parallel()
	const good = "sign_on: {admin: [ops]}"
	for _, wrong := range [][3]string{
		{good, "SENDONCE_OIDC_ISSUER=http://login.example.com", "must start with https://"},
		{good, "SENDONCE_OIDC_CLIENT_ID=", "SENDONCE_OIDC_CLIENT_ID is required"},
		{good, "SENDONCE_OIDC_CLIENT_SECRET=", "SENDONCE_OIDC_CLIENT_SECRET is required"},
		{good, "SENDONCE_CONFIG=", "SENDONCE_CONFIG is required"},
		{good, "SENDONCE_PUBLIC_URL=", "sign_on needs the key console_url"},
		{good, "SENDONCE_PUBLIC_URL=https://example.com/sms", "sign_on needs the key console_url"},
		{"users:", "", "sign_on needs the key admin or support"},
		{"sign_on: {admin: []}", "", "sign_on.admin is empty"},
		{"sign_on: {admins: [ops]}", "", "sign_on.admins is not a key here"},
		{`sign_on: {admin: ["*@acme.example"]}`, "", "there are no patterns"},
		{`sign_on: {admin: "cn=ops,dc=acme"}`, "", "must be a list"},
	} {
		_, err := loadSignOn(t, wrong[0], wrong[1])
		require.ErrorContains(t, err, wrong[2])
	}
}
