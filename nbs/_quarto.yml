project:
  type: website

format:
  html:
    theme: cosmo
    toc: true
    css: site.css
    code-overflow: scroll
    grid:
      body-width: 1000px
      sidebar-width: 260px
      margin-width: 180px
    html-math-method: mathml

website:
  page-navigation: true
  navbar:
    background: primary
    search: true
  sidebar:
    style: docked
    collapse-level: 1

metadata-files: [nbdev.yml, sidebar.yml]
