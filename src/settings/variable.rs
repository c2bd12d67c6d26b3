//! The variables that wave reads, from the environment or from a file's `env`.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Var {
    BaseUrl,
    ApiKey,
    ApiKeyEnv,
    Dialect,
    CustomHeaders,
    Model,
    FastModel,
    VisionModel,
    VisionBaseUrl,
    VisionApiKey,
    VisionDialect,
    MaxInputTokens,
    MaxOutputTokens,
    IdleTimeout,
    ToolTimeout,
    ProxyKey,
}

impl Var {
    /// Stored trust is a digest of values in this order, so only insert into it.
    pub const ALL: [Self; 16] = [
        Self::BaseUrl,
        Self::ApiKey,
        Self::ApiKeyEnv,
        Self::Dialect,
        Self::CustomHeaders,
        Self::Model,
        Self::FastModel,
        Self::VisionModel,
        Self::VisionBaseUrl,
        Self::VisionApiKey,
        Self::VisionDialect,
        Self::MaxInputTokens,
        Self::MaxOutputTokens,
        Self::IdleTimeout,
        Self::ToolTimeout,
        Self::ProxyKey,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::BaseUrl => "WAVE_BASE_URL",
            Self::ApiKey => "WAVE_API_KEY",
            Self::ApiKeyEnv => "WAVE_API_KEY_ENV",
            Self::Dialect => "WAVE_DIALECT",
            Self::CustomHeaders => "WAVE_CUSTOM_HEADERS",
            Self::Model => "WAVE_MODEL",
            Self::FastModel => "WAVE_FAST_MODEL",
            Self::VisionModel => "WAVE_VISION_MODEL",
            Self::VisionBaseUrl => "WAVE_VISION_BASE_URL",
            Self::VisionApiKey => "WAVE_VISION_API_KEY",
            Self::VisionDialect => "WAVE_VISION_DIALECT",
            Self::MaxInputTokens => "WAVE_MAX_INPUT_TOKENS",
            Self::MaxOutputTokens => "WAVE_MAX_OUTPUT_TOKENS",
            Self::IdleTimeout => "WAVE_IDLE_TIMEOUT",
            Self::ToolTimeout => "WAVE_TOOL_TIMEOUT",
            Self::ProxyKey => "WAVE_PROXY_KEY",
        }
    }

    pub fn is_secret(self) -> bool {
        matches!(self, Self::ApiKey | Self::VisionApiKey | Self::ProxyKey | Self::CustomHeaders)
    }

    pub(super) fn is_url(self) -> bool {
        matches!(self, Self::BaseUrl | Self::VisionBaseUrl)
    }

    /// Whether `key`, from a file's `env`, names this variable, in any letter case.
    pub(super) fn is_named(self, key: &str) -> bool {
        key.trim().eq_ignore_ascii_case(self.name())
    }
}
