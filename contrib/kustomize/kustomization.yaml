# The chart with its default values, for "kubectl apply -k". "make kustomize" writes hooks.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../conf
  - hooks.yaml
# No image is published. Build contrib/container/Dockerfile, and give its name as newName.
images:
  - name: localhost/unifabric
    newName: localhost/unifabric
