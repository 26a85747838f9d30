# Build and push the Dockerfile's image, name it twice below, and give it its settings:
#   kubectl create secret generic sendonce-secrets --from-file=secrets/
#   kubectl create secret generic sendonce --from-env-file=sendonce.env
#
# The folder secrets/ has a file for each secret, and appears as /etc/sendonce/secrets. Name each file in sendonce.env:
#   DATABASE_URL_FILE=/etc/sendonce/secrets/database_url
#   TWILIO_AUTH_TOKEN_FILE=/etc/sendonce/secrets/twilio_auth_token
# They are read at the start, so after a change run "kubectl rollout restart deployment sendonce".
#
# Templates and a config file are optional. For each that you use, make its ConfigMap and add its setting to sendonce.env:
#   kubectl create configmap sendonce-templates --from-file=templates/     SENDONCE_TEMPLATES=/etc/sendonce/templates
#   kubectl create configmap sendonce-config --from-file=sendonce.yml      SENDONCE_CONFIG=/etc/sendonce/config/sendonce.yml
# A ConfigMap takes no subfolders from --from-file, so a brand's own templates need "items" with a path each.
#
# To upgrade, read CHANGELOG.md and back up the database, as there is no other way back. Then name the new image in both
# places, and apply this file. Stop any other workload that runs "serve" first. "kubectl rollout undo" cannot undo a migration.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sendonce
spec:
  replicas: 2
  # Two builds cannot share the database, so every old pod stops before a new one migrates and starts.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: sendonce}
  template:
    metadata:
      labels: {app: sendonce}
    spec:
      # A mail in flight may take SENDONCE_SMTP_TIMEOUT, and recording it up to a minute more.
      terminationGracePeriodSeconds: 180
      # The Service below would otherwise inject SENDONCE_ variables of its own.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        # The image's group, which may then read the secrets.
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: secrets
          secret: {secretName: sendonce-secrets, defaultMode: 0440, optional: true}
        - name: templates
          configMap: {name: sendonce-templates, optional: true}
        - name: config
          configMap: {name: sendonce-config, optional: true}
      initContainers:
        # Migrators take turns, so every pod may run one.
        - name: migrate
          image: sendonce:dev
          args: [migrate]
          envFrom:
            - secretRef: {name: sendonce}
          volumeMounts:
            - {name: secrets, mountPath: /etc/sendonce/secrets, readOnly: true}
            - {name: templates, mountPath: /etc/sendonce/templates, readOnly: true}
            - {name: config, mountPath: /etc/sendonce/config, readOnly: true}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      containers:
        - name: serve
          image: sendonce:dev
          envFrom:
            - secretRef: {name: sendonce}
          volumeMounts:
            - {name: secrets, mountPath: /etc/sendonce/secrets, readOnly: true}
            - {name: templates, mountPath: /etc/sendonce/templates, readOnly: true}
            - {name: config, mountPath: /etc/sendonce/config, readOnly: true}
          # These override the secret.
          env:
            # docs/internals/guarantees.md says what automatic resends assume. "0" leaves them to a person.
            - {name: SENDONCE_AUTO_RESENDS, value: "3"}
            # A number that the shop owns, so that the day's last order need not wait for the next.
            # - {name: SENDONCE_CANARY_TO, value: "+12025550199"}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: sendonce
spec:
  selector: {app: sendonce}
  ports:
    - {name: http, port: 80, targetPort: http}
