package mailbox

import (
	"io"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// session is one client's exchange. An upgrade to TLS starts a new one.
type session struct {
	mailbox   *Mailbox
	conn      *conn
	encrypted bool
	signedIn  bool
	from      string
	to        []string
}

func (m *Mailbox) newSession(client *smtp.Conn) (smtp.Session, error) {
	s := &session{mailbox: m, conn: beneathTLS(client.Conn())}
	_, s.encrypted = client.TLSConnectionState()
	return s, s.step(AtHello, "")
}

func (s *session) step(step Step, address string) error {
	return s.mailbox.strike(s.mailbox.take(step, address), s.conn)
}

func (s *session) AuthMechanisms() []string {
	if s.mailbox.options.LoginOnly {
		return []string{sasl.Login}
	}
	return []string{sasl.Plain}
}

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	switch {
	case mechanism != s.AuthMechanisms()[0]:
		return nil, smtp.ErrAuthUnknownMechanism
	case mechanism == sasl.Login:
		return &login{signIn: s.signIn}, nil
	}
	return sasl.NewPlainServer(func(_, user, password string) error { return s.signIn(user, password) }), nil
}

func (s *session) signIn(user, password string) error {
	if err := s.step(AtAuth, ""); err != nil {
		return err
	}
	if want := s.mailbox.options; want.User != "" && (user != want.User || password != want.Password) {
		return smtp.ErrAuthFailed
	}
	s.signedIn = true
	return nil
}

// login is the server's side of AUTH LOGIN, which go-sasl lacks.
type login struct {
	signIn func(user, password string) error
	user   []byte
}

func (l *login) Next(response []byte) (challenge []byte, done bool, err error) {
	switch {
	case response == nil:
		return []byte("Username:"), false, nil
	case l.user == nil:
		l.user = response
		return []byte("Password:"), false, nil
	}
	return nil, true, l.signIn(string(l.user), string(response))
}

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	switch options := s.mailbox.options; {
	case options.Security != Plain && !s.encrypted:
		return &smtp.SMTPError{Code: 530, EnhancedCode: smtp.EnhancedCode{5, 7, 0}, Message: "Must issue a STARTTLS command first"}
	case options.User != "" && !s.signedIn:
		return &smtp.SMTPError{Code: 530, EnhancedCode: smtp.EnhancedCode{5, 7, 0}, Message: "Authentication required"}
	}
	s.from = from
	return s.step(AtSender, from)
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if err := s.step(AtRecipient, to); err != nil {
		return err
	}
	s.to, s.conn.recipient = append(s.to, to), to
	return nil
}

func (s *session) Data(body io.Reader) error {
	raw, err := io.ReadAll(body)
	if err != nil {
		return err // A body that was cut before its dot is no mail.
	}
	m := s.mailbox
	fault := m.take(AtDot, s.to[0])
	if fault.Code == 0 && !fault.Drop {
		mail := parse(raw)
		mail.From, mail.To, mail.Encrypted = s.from, s.to, s.encrypted
		m.change(func() { m.mails = append(m.mails, mail) })
		if m.options.OnMail != nil {
			m.options.OnMail(mail)
		}
	}
	return m.strike(fault, s.conn)
}

func (s *session) Reset() { s.from, s.to = "", nil }

func (s *session) Logout() error { return nil }
