package service

import "github.com/sendonce/sendonce/worker"

func (s *Service) mail() (worker.Mail, error) { return worker.Mail{}, nil }
