# What every cluster needs. contrib/kustomize adds the hooks.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/devicegroups.yaml
  - crds/fabricactions.yaml
  - crds/fabricalarms.yaml
  - crds/fabricmaintenances.yaml
  - crds/fabricnodes.yaml
  - crds/fabrics.yaml
  - crds/scaleoutleafgroups.yaml
  - crds/switchendpoints.yaml
  - rbac.yaml
  - policies.yaml
